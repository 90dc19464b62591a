# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: ended-session-receipts
about: An ended session queues `after_turn`, downgrades `now`, and rejects `immediate` and strict `now`.
needs: [wake, now]
uses: [immediate]
covers: [AC-4, AC-6]
machines: {a: {s1: ended, s2: ended, s3: ended}}
steps:
  - send: {as: urgent, to: s1, delivery: immediate}
  - expect: {receipt: urgent, reason: unavailable, rule: AC-6}
  - send: {as: strict, to: s1, delivery: now, strict: true}
  - expect: {receipt: strict, reason: unavailable, rule: AC-6}
  - send: {as: soon, to: s2, delivery: now}
  - expect: {receipt: soon, reason: downgraded_unavailable, rule: AC-6}
  - send: {as: later, to: s3}
  - expect: {receipt: later, reason: queued, rule: AC-4}
  - drain
