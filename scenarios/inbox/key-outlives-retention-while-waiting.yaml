# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-outlives-retention-while-waiting
about: A key is remembered for as long as its message waits, even past its retention.
needs: [keys]
covers: [AC-5]
params: {key_retention_ms: 1m}
machines: {a: {s1: busy, s2: idle}}
steps:
  - send: {as: m, to: s1, key: k}
  - advance: {by: 2 * key_retention + 1ms}
  - tick: a
  - send: {to: s2, key: other}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, idempotency_status: skipped_duplicate, rule: AC-5}
  - drain
