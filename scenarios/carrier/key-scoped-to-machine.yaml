# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-scoped-to-machine
about: One key makes a message for each machine, and is still known once its message has been carried.
needs: [carrier, keys]
covers: [KEY-3, AC-5]
only_if: [key_retention >= 1m]
machines: {a: {s1: idle}, b: {s1: idle}, c: {s1: idle}}
steps:
  - send: {as: here, to: s1, key: k}
  - send: {as: m, like: here, to: b/s1}
  - expect: {receipt: m, other_than: here, idempotency_status: new, rule: KEY-3}
  - send: {as: third, like: here, to: c/s1}
  - expect: {receipt: third, other_than: m, rule: KEY-3}
  - await: {reached: m, rule: CARRY-1}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: AC-5}
