# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: undecided-request-meets-full-queue
about: An undecided request takes no room, and is rejected if the queue has filled when its offer is answered.
needs: [wake, now, checks, receipts]
covers: [DOOR-1]
params: {queue_capacity: 2}
only_if: [queue_capacity <= 2000]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now}
  - send: {as: last, to: s1, count: queue_capacity}
  - expect: {receipt: last, accepted: true, rule: AC-4}
  - answer: {session: s1, outcome: busy}
  - expect: {receipt: m, reason: queue_full, rule: REQ-2}
  - read: s1
