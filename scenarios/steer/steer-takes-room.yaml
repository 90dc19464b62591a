# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-takes-room
about: Steer mail and other mail share one capacity, and a steer message that has gone in frees its place.
needs: [steer, checks]
covers: [REQ-2, STEER-1]
params: {queue_capacity: 2}
only_if: [queue_capacity <= 2000]
machines: {a: {s1: busy}}
steps:
  - send: {to: s1, steer: true}
  - send: {to: s1, count: queue_capacity - 1}
  - send: {as: plain, to: s1}
  - send: {as: over, to: s1, steer: true}
  - expect: {receipt: over, reason: queue_full, rule: REQ-2}
  - tool_call: s1
  - send: {as: roomy, to: s1}
  - expect: {receipt: roomy, accepted: true, rule: AC-4}
