# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-takes-room
about: A waiting notice counts towards its session's capacity.
needs: [idle_notice, checks]
covers: [REQ-2]
params: {queue_capacity: 2}
only_if: [queue_capacity <= 2000]
machines: {a: {s1: ended, me: busy}}
steps:
  - send: {to: me, count: queue_capacity - 1}
  - send: {as: m, to: s1, notify: me}
  - await: {notice: m, rule: IDLE-2}
  - send: {as: over, to: me}
  - expect: {receipt: over, reason: queue_full, rule: REQ-2}
