# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: carry-keeps-order
about: A lane has one carry open at a time, so a slow or failed one is not overtaken. Other lanes go on.
needs: [carrier, queue]
covers: [QUEUE-2, CARRY-1]
only_if: [queue_capacity >= 3]
machines: {a: {}, b: {s1: busy, s2: idle}}
steps:
  - hub: {does: lose, times: 1}
  - send: {as: m1, to: b/s1}
  - await: {carry: m1, rule: CARRY-1}
  - send: {as: m2, to: b/s1, importance: high}
  - send: {as: other, to: b/s2}
  - await: {filed: other, within: 0, rule: CARRY-1}
  - await: {carry: m1, outcome: unreachable, rule: CARRY-1}
  - send: {as: m3, to: b/s1}
  - await: {filed: m3, rule: CARRY-1}
  - turns: b/s1
  - expect: {session: b/s1, reached: [m1, m2, m3], rule: QUEUE-2}
