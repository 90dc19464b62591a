# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-after-rejection
about: A request that its door turned away leaves nothing behind for a kill to bring back.
needs: [durable, keys, immediate]
covers: [DOOR-1]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - crash: {after: offer_result, lose_reply: true, restart: true}
  - send: {as: m, to: s1, delivery: immediate, key: k}
  - read: s1
  - inspect: a
  - send: {as: retry, like: m}
  - expect: {receipt: retry, reason: delivered, idempotency_status: new, rule: KEY-2}
