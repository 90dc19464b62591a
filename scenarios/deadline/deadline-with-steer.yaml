# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-with-steer
about: A tool call a millisecond before a deadline lets steer mail in, and one on the dot does not.
needs: [deadline, steer]
covers: [TTL-1, TTL-2, STEER-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m1, to: s1, steer: true, expires_in: 1m}
  - send: {as: m2, to: s2, steer: true, expires_in: 1m}
  - send: {as: behind, to: s2, steer: true}
  - advance: {by: 1m - 1ms}
  - tool_call: s1
  - rush
  - advance: {by: 1ms}
  - tool_call: s2
  - await: {stale: m2, within: 0, rule: TTL-2}
  - tool_call: s2
  - expect: {session: s1, reached: [m1], rule: TTL-1}
  - expect: {session: s2, reached: [behind], rule: TTL-1}
