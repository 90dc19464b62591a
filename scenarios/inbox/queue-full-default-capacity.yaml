# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-full-default-capacity
about: With the contract's own capacity, the thousandth message is queued and the next is not.
needs: [checks]
covers: [AC-4, REQ-2]
only_if: [queue_capacity <= 2000]
machines: {a: {s1: busy}}
steps:
  - send: {as: last, to: s1, count: queue_capacity}
  - expect: {receipt: last, accepted: true, rule: AC-4}
  - send: {as: over, to: s1}
  - expect: {receipt: over, reason: queue_full, rule: REQ-2}
