# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-with-immediate
about: An `immediate` request for a busy session is rejected, with `steer` or without.
needs: [steer, immediate]
covers: [AC-1]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, delivery: immediate, steer: true}
  - expect: {receipt: m, reason: busy, rule: AC-1}
  - tool_call: s1
  - turns: s1
  - expect: {session: s1, reached: [], rule: AC-1}
