# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-keeps-order
about: Several steer messages enter one turn in order, each by the tool call that finds it oldest.
needs: [steer]
covers: [STEER-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1, steer: true}
  - send: {as: m2, to: s1, steer: true}
  - send: {as: m3, to: s1, steer: true}
  - tool_call: s1
  - tool_call: s1
  - tool_call: s1
  - send: {as: m4, to: s1, steer: true}
  - tool_call: s1
  - expect: {session: s1, reached: [m1, m2, m3, m4], rule: STEER-1}
  - turns: s1
