# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-repeat-keeps-its-place
about: A repeat leaves its message where it was in the queue.
needs: [keys]
covers: [AC-5, AC-4, QUEUE-2]
only_if: [queue_capacity >= 4]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1, key: k1}
  - send: {as: m2, to: s1, key: k2}
  - send: {like: m1}
  - send: {as: m3, to: s1}
  - send: {like: m2}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: AC-5}
