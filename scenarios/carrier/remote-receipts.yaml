# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: remote-receipts
about: For another machine, `after_turn` is queued, `now` is downgraded and `immediate` is rejected, whatever is there.
needs: [carrier, now, immediate]
uses: [inbox]
covers: [AC-4, AC-6, REQ-3]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}, b: {s1: idle}}
steps:
  - send: {as: urgent, to: b/s1, delivery: immediate}
  - expect: {receipt: urgent, reason: remote, rule: AC-6}
  - send: {as: strict, to: b/s1, delivery: now, strict: true}
  - expect: {receipt: strict, reason: remote, rule: AC-6}
  - send: {as: soon, to: b/s1, delivery: now, source: ci, importance: low}
  - expect: {receipt: soon, reason: downgraded_remote, rule: AC-6}
  - send: {as: unknown, to: b/nobody}
  - expect: {receipt: unknown, reason: queued, rule: AC-4}
  - await: {reached: soon, rule: CARRY-1}
