# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: undecided-repeats-wait
about: Repeats of an undecided request wait for its decision, and then each gets a receipt.
needs: [wake, keys, now, receipts]
covers: [AC-5, AC-6]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now, key: k}
  - send: {as: second, like: m}
  - send: {as: changed, like: m, importance: high}
  - send: {as: third, like: m}
  - advance: {by: 1s}
  - expect: {receipt: second, pending: true, rule: AC-5}
  - answer: {session: s1}
  - expect: {receipt: second, same_as: m, reason: delivered, rule: AC-5}
  - expect: {receipt: third, same_as: m, idempotency_status: skipped_duplicate, rule: AC-5}
