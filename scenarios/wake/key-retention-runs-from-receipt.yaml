# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-retention-runs-from-receipt
about: A key's retention runs from its receipt, however long the door took to answer.
needs: [wake, keys, now, receipts]
covers: [AC-5]
params: {key_retention_ms: 1m}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now, key: k}
  - advance: {by: 30s}
  - answer: {session: s1}
  - advance: {by: key_retention}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: AC-5}
