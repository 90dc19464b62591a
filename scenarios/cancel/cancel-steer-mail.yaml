# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-steer-mail
about: A withdrawn steer message enters no turn, and the one behind it takes its place.
needs: [cancel, steer]
covers: [CANCEL-1, CANCEL-2, STEER-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1, steer: true}
  - send: {as: m2, to: s1, steer: true}
  - cancel: {message: m1}
  - expect: {cancel: m1, outcome: cancelled, rule: CANCEL-1}
  - tool_call: s1
  - cancel: {message: m2}
  - expect: {cancel: m2, outcome: too_late, rule: CANCEL-1}
  - turns: s1
  - expect: {session: s1, reached: [m2], rule: CANCEL-2}
