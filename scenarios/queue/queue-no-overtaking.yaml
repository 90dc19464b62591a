# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-no-overtaking
about: A message sent at the very moment that a turn ends goes behind those that waited.
needs: [queue]
covers: [QUEUE-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - rush
  - idle: s1
  - send: {as: m3, to: s1}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: QUEUE-2}
