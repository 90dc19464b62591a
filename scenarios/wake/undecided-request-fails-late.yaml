# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: undecided-request-fails-late
about: When a request's own offer fails after a long silence, the first wait runs from that answer.
needs: [wake, now]
covers: [DOOR-1, WAKE-2]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now}
  - advance: {by: wait(1) + slack}
  - answer: {session: s1, outcome: failed}
  - expect: {receipt: m, reason: downgraded_unavailable, rule: DOOR-1}
  - advance: {by: wait(1) - 1ms}
  - tick: a
  - await: {reached: m, within: 1ms, rule: WAKE-2}
