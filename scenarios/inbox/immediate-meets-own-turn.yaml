# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: immediate-meets-own-turn
about: The turn that one `immediate` message starts turns the next away, on that session alone.
needs: [immediate]
covers: [AC-1, AC-3]
machines: {a: {s1: idle, s2: idle}}
steps:
  - send: {as: m, to: s1, delivery: immediate}
  - send: {as: late, to: s1, delivery: immediate}
  - expect: {receipt: late, reason: busy, rule: AC-1}
  - send: {as: other, to: s2, delivery: immediate}
  - expect: {receipt: other, reason: delivered, rule: AC-3}
  - drain
  - expect: {session: s1, reached: [m], rule: AC-1}
