# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: now-needs-no-room
about: A full queue does not turn away a request that is delivered at once.
needs: [wake, immediate, checks]
covers: [AC-3]
params: {queue_capacity: 1}
only_if: [queue_capacity <= 2000]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: old, to: s1}
  - await: {offer: old, outcome: failed, rule: MSG-4}
  - send: {to: s1, count: queue_capacity - 1}
  - send: {as: m, to: s1, delivery: immediate}
  - expect: {receipt: m, reason: delivered, rule: AC-3}
