# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-full
about: A full queue rejects what would be queued, but answers repeats and `immediate` as ever, and drops nothing.
needs: [checks]
uses: [keys, now, immediate]
covers: [REQ-2, AC-1, AC-5]
params: {queue_capacity: 3}
only_if: [queue_capacity <= 2000]
machines: {a: {s1: busy}}
steps:
  - send: {as: first, to: s1, key: k}
  - send: {like: first}
  - send: {to: s1, count: queue_capacity - 1}
  - send: {as: again, like: first}
  - expect: {receipt: again, same_as: first, rule: AC-5}
  - send: {as: urgent, to: s1, delivery: immediate}
  - send: {as: over, to: s1}
  - send: {as: over_now, to: s1, delivery: now, importance: high}
  - expect: {receipt: urgent, reason: busy, rule: REQ-2}
  - expect: {receipt: over, reason: queue_full, rule: REQ-2}
  - expect: {receipt: over_now, reason: queue_full, downgraded: false, rule: REQ-2}
  - idle: s1
  - await: {reached: first, rule: MSG-4}
  - send: {as: roomy, to: s1}
  - expect: {receipt: roomy, accepted: true, rule: AC-4}
  - turns: s1
