# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-retried-and-read
about: A user turn fails and expires like other mail, but not during a draft. Only then can `read` take it.
needs: [user_turn]
covers: [TURN-1, WAKE-3, READ-1]
params: {wake_attempts: 3, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000, queue_capacity >= 2]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: t, to: s1, kind: user_turn}
  - await: {offer: t, outcome: failed, rule: TURN-2}
  - session: {name: s1, draft: true}
  - send: {as: m, to: s1}
  - read: s1
  - advance: {by: local_wake_lifetime + last_retry}
  - expect: {message: t, state: waiting, rule: READ-1}
  - session: {name: s1, draft: false}
  - await: {expired: t, rule: TURN-2}
  - read: s1
  - expect: {message: t, state: read, rule: READ-1}
