# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: undecided-request
about: No receipt comes until the door answers. Meanwhile the session counts as busy, and `read` finds nothing.
needs: [wake, now]
uses: [immediate]
covers: [AC-1, AC-2, AC-3]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now}
  - read: s1
  - inspect: a
  - send: {as: urgent, to: s1, delivery: immediate}
  - expect: {receipt: urgent, reason: busy, rule: AC-1}
  - send: {as: soon, to: s1, delivery: now}
  - expect: {receipt: soon, reason: downgraded_busy, rule: AC-2}
  - advance: {by: last_retry + slack}
  - expect: {receipt: m, pending: true, rule: AC-3}
  - answer: {session: s1}
  - expect: {receipt: m, reason: delivered, rule: AC-3}
  - turns: s1
  - expect: {session: s1, reached: [m, soon], rule: MSG-4}
