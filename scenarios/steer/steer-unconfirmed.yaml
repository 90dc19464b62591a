# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-unconfirmed
about: A steer offer that is answered `unknown`, or cut off by a kill, is not made again, and the lane goes on.
needs: [steer, durable]
covers: [STEER-1, DUR-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - door: {session: s1, answer: unknown, times: 1}
  - send: {as: m1, to: s1, steer: true}
  - tool_call: s1
  - send: {as: m2, to: s1, steer: true}
  - crash: {after: tool_call, lose_reply: true, restart: true}
  - tool_call: s1
  - send: {as: m3, to: s1, steer: true}
  - tool_call: s1
  - expect: {message: m2, state: unconfirmed, rule: DUR-2}
  - turns: s1
  - expect: {session: s1, reached: [m3], rule: DUR-2}
