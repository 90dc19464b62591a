# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cut-off-key-retention
about: The key of a request that a kill cut off is kept for its whole retention, counted from the request at the earliest.
needs: [durable, keys]
uses: [now]
covers: [DUR-2, AC-5]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now, key: k}
  - kill: a
  - advance: {by: key_retention / 2}
  - start: a
  - advance: {to: m + key_retention}
  - send: {as: retry, like: m}
  - expect: {receipt: retry, reason: unconfirmed, idempotency_status: skipped_duplicate, rule: DUR-2}
  - read: s1
