# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: finished-mail-takes-no-room
about: Mail that has been delivered, read or has expired leaves the whole capacity free, after a restart too.
needs: [wake]
covers: [MSG-4, WAKE-4]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s, queue_capacity: 3}
only_if: [queue_capacity <= 2000, local_wake_lifetime / last_retry <= 10000]
steps:
  - send: {as: m1, to: s1}
  - await: {reached: m1, rule: MSG-4}
  - end: s1
  - send: {as: m2, to: s1}
  - read: s1
  - send: {as: m3, to: s1}
  - await: {expired: m3, rule: WAKE-3}
  - restart: a
  - send: {as: last, to: s1, count: queue_capacity}
  - expect: {receipt: last, accepted: true, rule: MSG-4}
  - read: s1
