# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-free-after-rejection
about: A request that was rejected as busy can be tried again with its key, which is then in use.
needs: [keys, immediate]
covers: [KEY-2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, delivery: immediate, key: k}
  - expect: {receipt: m, reason: busy, idempotency_status: new, rule: AC-1}
  - idle: s1
  - send: {as: retry, like: m}
  - expect: {receipt: retry, reason: delivered, idempotency_status: new, rule: KEY-2}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: retry, rule: AC-5}
