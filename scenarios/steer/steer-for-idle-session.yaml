# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-for-idle-session
about: Steer mail starts a turn in an idle session, and more of it enters that turn.
needs: [steer]
covers: [STEER-2, STEER-1]
steps:
  - send: {as: m1, to: s1, steer: true}
  - await: {reached: m1, within: 0, rule: STEER-2}
  - send: {as: m2, to: s1, steer: true}
  - tool_call: s1
  - expect: {session: s1, reached: [m1, m2], rule: STEER-1}
  - turns: s1
