# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: mail-up-to-capacity
about: A queue takes as many messages as its capacity, and has that room again once they are delivered.
covers: [MSG-4]
params: {queue_capacity: 3}
only_if: [queue_capacity <= 100]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: last, to: s1, count: queue_capacity}
  - expect: {receipt: last, accepted: true, rule: MSG-4}
  - send: {as: other, to: s2}
  - expect: {receipt: other, accepted: true, rule: MSG-4}
  - turns: s1
  - busy: s1
  - send: {as: refill, to: s1, count: queue_capacity}
  - expect: {receipt: refill, accepted: true, rule: MSG-4}
  - drain
