# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-from-another-machine
about: "`steer` travels with a message, in its caller's one lane, and counts on the session's machine."
needs: [steer, carrier]
covers: [STEER-1, STEER-2]
only_if: [queue_capacity >= 3, wake_attempts > 2]
machines: {a: {}, b: {s1: busy}}
steps:
  - hub: {does: refuse, times: 1}
  - send: {as: first, to: b/s1, steer: true}
  - send: {as: plain, to: b/s1}
  - send: {as: m, to: b/s1, steer: true}
  - restart: a
  - await: {filed: m, rule: CARRY-1}
  - tool_call: b/s1
  - tool_call: b/s1
  - expect: {session: b/s1, reached: [first, m], rule: STEER-1}
  - file: {as: outside, to: b/s1, steer: true}
  - restart: b
  - tool_call: b/s1
  - expect: {session: b/s1, reached: [first, m, outside], rule: STEER-1}
  - drain
