# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-is-per-session
about: A tool call lets in the steer mail of its own session alone.
needs: [steer]
covers: [STEER-1]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m1, to: s1, steer: true}
  - send: {as: m2, to: s2, steer: true}
  - tool_call: s2
  - expect: {session: s1, reached: [], rule: STEER-1}
  - expect: {session: s2, reached: [m2], rule: STEER-1}
  - tool_call: s1
  - expect: {session: s1, reached: [m1], rule: STEER-1}
