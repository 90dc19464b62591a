# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: busy-door-keeps-order
about: A message that the door turns away as `busy` stays at the head of its lane.
needs: [wake, queue]
covers: [QUEUE-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - idle: s1
  - await: {offer: m1, rule: MSG-4}
  - send: {as: m3, to: s1}
  - answer: {session: s1, outcome: busy}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: QUEUE-2}
