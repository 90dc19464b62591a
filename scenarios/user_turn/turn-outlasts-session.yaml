# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-outlasts-session
about: A user turn stays when its session ends, and goes once the session is back with an empty composer.
needs: [user_turn]
covers: [TURN-1, TURN-2]
only_if: [wake_attempts > 2]
machines: {a: {s1: {draft: true}}}
steps:
  - send: {as: t, to: s1, kind: user_turn}
  - session: {name: s1, state: ended, draft: false}
  - await: {offer: t, outcome: failed, within: 0, rule: TURN-2}
  - session: {name: s1, state: idle, draft: true}
  - advance: {by: wait(1) + slack}
  - kill: a
  - session: {name: s1, draft: false}
  - start: a
  - await: {reached: t, within: 0, rule: TURN-2}
