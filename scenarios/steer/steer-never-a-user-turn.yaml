# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-never-a-user-turn
about: "`steer` has no effect on a user turn, and a draft does not hold steer mail up."
needs: [steer, user_turn]
covers: [STEER-1, STEER-2, TURN-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: {state: busy, draft: true}}}
steps:
  - send: {as: turn, to: s1, kind: user_turn, steer: true}
  - send: {as: m, to: s1, steer: true}
  - tool_call: s1
  - session: {name: s1, draft: false}
  - tool_call: s1
  - expect: {session: s1, reached: [m], rule: STEER-1}
  - send: {as: late, to: s1, steer: true}
  - turns: s1
  - await: {reached: turn, rule: TURN-2}
