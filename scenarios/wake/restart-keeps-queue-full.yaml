# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: restart-keeps-queue-full
about: Mail that waited before a restart still takes its room, and so does mail in an open offer.
needs: [wake, checks]
covers: [REQ-2]
params: {queue_capacity: 2}
only_if: [queue_capacity <= 2000]
machines: {a: {s1: busy}}
steps:
  - send: {as: first, to: s1}
  - send: {to: s1, count: queue_capacity - 1}
  - restart: a
  - send: {as: restarted, to: s1}
  - expect: {receipt: restarted, reason: queue_full, rule: REQ-2}
  - door: {session: s1, answer: hold}
  - idle: s1
  - await: {offer: first, rule: MSG-4}
  - send: {as: offered, to: s1}
  - expect: {receipt: offered, reason: queue_full, rule: REQ-2}
