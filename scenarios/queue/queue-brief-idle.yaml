# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-brief-idle
about: A node that misses a brief idle spell holds its mail through the next turn, and loses none.
needs: [queue]
covers: [QUEUE-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - rush
  - idle: s1
  - busy: s1
  - advance: {by: slack + 1s}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: MSG-4}
