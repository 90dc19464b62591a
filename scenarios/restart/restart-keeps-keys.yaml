# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: restart-keeps-keys
about: A key, its content and its first receipt survive a restart, to the last millisecond of the retention.
needs: [restart, keys]
uses: [now]
covers: [AC-5]
only_if: [key_retention >= 1m]
steps:
  - send: {as: m1, to: s1, delivery: now, key: "K\u00e9y ", source: ci}
  - send: {as: m2, to: s1, delivery: now, key: k2}
  - restart: a
  - send: {as: again2, like: m2}
  - expect: {receipt: again2, same_as: m2, reason: downgraded_busy, rule: AC-5}
  - turns: s1
  - kill: a
  - advance: {to: m1 + key_retention}
  - start: a
  - send: {as: again1, like: m1}
  - expect: {receipt: again1, same_as: m1, reason: delivered, rule: AC-5}
  - send: {like: m1, source: other}
