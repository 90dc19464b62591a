# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: after-turn-queued
about: "`after_turn` is queued for an idle session and a busy one, and `strict` makes no difference."
needs: [receipts]
covers: [AC-4, AC-6]
machines: {a: {s1: idle, s2: busy, s3: busy}}
steps:
  - send: {as: m1, to: s1}
  - expect: {receipt: m1, reason: queued, delivery_effective: after_turn, rule: AC-4}
  - send: {as: m2, to: s2}
  - expect: {receipt: m2, reason: queued, downgraded: false, rule: AC-4}
  - send: {as: m3, to: s3, strict: true}
  - expect: {receipt: m3, reason: queued, rule: AC-4}
  - drain
