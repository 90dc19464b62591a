version: 1
id: supercode-0.5.150-read-2
needs: [wake]
params: {queue_capacity: 3}
only_if: [queue_capacity <= 2000, local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: idle}}
steps:
  - send: {as: m1, to: s1}
  - end: s1
  - send: {as: m2, to: s1}
  - read: s1
  - send: {as: last, to: s1, count: queue_capacity}
  - read: s1
