# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: immediate-for-idle-session
about: An idle session takes an `immediate` message at once, turn after turn.
needs: [immediate]
covers: [AC-3]
steps:
  - send: {as: m1, to: s1, delivery: immediate}
  - expect: {receipt: m1, reason: delivered, rule: AC-3}
  - idle: s1
  - send: {as: m2, to: s1, delivery: immediate}
  - expect: {receipt: m2, reason: delivered, rule: AC-3}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: AC-3}
