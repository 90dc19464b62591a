# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-waits-for-composer
about: A user turn waits for an empty composer without limit, across a restart, and is then due at once.
needs: [user_turn]
covers: [TURN-1, TURN-2]
machines: {a: {s1: {draft: true}}}
steps:
  - send: {as: t, to: s1, kind: user_turn}
  - busy: s1
  - idle: s1
  - advance: {by: local_wake_lifetime + wake_attempts * last_retry}
  - restart: a
  - advance: {by: slack + 1ms}
  - expect: {message: t, state: waiting, rule: TURN-1}
  - session: {name: s1, draft: false}
  - await: {reached: t, within: 0, rule: TURN-2}
