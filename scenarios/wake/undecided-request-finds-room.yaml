# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: undecided-request-finds-room
about: A queue that was full at the request, and has room when the offer fails, takes the message.
needs: [wake, now, checks]
covers: [DOOR-1]
params: {queue_capacity: 1}
only_if: [queue_capacity <= 2000]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: old, to: s1}
  - await: {offer: old, outcome: failed, rule: MSG-4}
  - send: {to: s1, count: queue_capacity - 1}
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now}
  - read: s1
  - answer: {session: s1, outcome: failed}
  - expect: {receipt: m, reason: downgraded_unavailable, rule: DOOR-1}
  - await: {reached: m, rule: WAKE-2}
