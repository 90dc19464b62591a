# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: undecided-repeats-after-rejection
about: When an undecided request is rejected, its first repeat is judged afresh and the next repeats that one.
needs: [wake, keys, immediate, receipts]
covers: [AC-5, DOOR-1]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: immediate, key: k}
  - send: {as: second, like: m}
  - send: {as: third, like: m}
  - answer: {session: s1, outcome: failed}
  - expect: {receipt: m, reason: unavailable, rule: DOOR-1}
  - expect: {receipt: second, reason: delivered, idempotency_status: new, rule: KEY-2}
  - expect: {receipt: third, same_as: second, rule: AC-5}
