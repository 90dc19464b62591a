# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-after-last-step
about: Steer mail that comes after a turn's last tool call is due when the turn ends.
needs: [steer]
covers: [STEER-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - tool_call: s1
  - send: {as: m1, to: s1, steer: true}
  - send: {as: m2, to: s1, steer: true}
  - idle: s1
  - await: {reached: m1, within: 0, rule: STEER-2}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: STEER-2}
