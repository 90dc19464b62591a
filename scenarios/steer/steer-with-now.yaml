# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-with-now
about: A `now` request with `steer` is delivered at once to an idle session, and steers a busy one.
needs: [steer, now]
covers: [STEER-1, AC-2, AC-3]
steps:
  - send: {as: m1, to: s1, delivery: now, steer: true}
  - expect: {receipt: m1, reason: delivered, rule: AC-3}
  - send: {as: m2, to: s1, delivery: now, steer: true}
  - expect: {receipt: m2, reason: downgraded_busy, rule: AC-2}
  - tool_call: s1
  - expect: {session: s1, reached: [m1, m2], rule: STEER-1}
  - turns: s1
