# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-keeps-its-wait
about: A `read` leaves a user turn that has failed in its lane, with its retry wait.
needs: [user_turn]
covers: [WAKE-2]
only_if: [wake_attempts >= 3]
steps:
  - door: {session: s1, answer: failed, times: 2}
  - send: {as: t, to: s1, kind: user_turn}
  - await: {offer: t, outcome: failed, nth: 2, rule: TURN-2}
  - read: s1
  - await: {reached: t, rule: WAKE-2}
