# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: lost-receipt-retried
about: A caller whose receipt was lost in a kill retries its key, and gets that receipt and no second message.
needs: [durable, keys]
uses: [now]
covers: [DUR-1, AC-5]
machines: {a: {s1: busy, s2: idle}}
steps:
  - crash: {after: inject, lose_reply: true, restart: true}
  - send: {as: m1, to: s1, delivery: now, key: k}
  - send: {as: retry1, like: m1}
  - expect: {receipt: retry1, reason: downgraded_busy, idempotency_status: skipped_duplicate, rule: DUR-1}
  - crash: {after: offer_result, lose_reply: true, restart: true}
  - send: {as: m2, to: s2, delivery: now, key: k}
  - send: {as: retry2, like: m2}
  - expect: {receipt: retry2, reason: delivered, idempotency_status: skipped_duplicate, rule: DUR-1}
  - drain
