# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-during-undecided-request
about: A request that a kill cuts off counts as accepted. The retry of its key is an unconfirmed duplicate.
needs: [durable, keys]
uses: [now, immediate]
covers: [DUR-2]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: immediate, key: k}
  - send: {like: m}
  - restart: a
  - idle: s1
  - send: {as: retry, like: m}
  - expect: {receipt: retry, reason: unconfirmed, idempotency_status: skipped_duplicate, rule: DUR-2}
  - crash: {after: inject, lose_reply: true, restart: true}
  - send: {as: keyless, to: s1, delivery: now}
  - restart: a
  - send: {like: m}
  - drain
