# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-repeat-after-change
about: A repeat gets the first receipt even when a fresh request would now get another.
needs: [keys]
uses: [now, immediate]
covers: [AC-5]
only_if: [key_retention >= 1m]
steps:
  - send: {as: m1, to: s1, delivery: immediate, key: k1}
  - send: {as: when_busy, like: m1}
  - expect: {receipt: when_busy, same_as: m1, reason: delivered, rule: AC-5}
  - send: {as: m2, to: s1, delivery: now, key: k2}
  - turns: s1
  - send: {as: when_idle, like: m2}
  - expect: {receipt: when_idle, same_as: m2, reason: downgraded_busy, rule: AC-5}
  - send: {as: late, like: m1}
  - expect: {receipt: late, same_as: m1, idempotency_status: skipped_duplicate, rule: AC-5}
