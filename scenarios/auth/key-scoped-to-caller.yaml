# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-scoped-to-caller
about: Callers who choose the same key each get a message of their own.
needs: [auth]
covers: [KEY-3, AC-5]
only_if: [queue_capacity >= 3]
machines: {a: {s1: {state: busy, allow: [ci, CI]}}}
steps:
  - send: {as: m1, to: s1, key: k}
  - send: {as: m2, like: m1, caller: ci}
  - expect: {receipt: m2, other_than: m1, idempotency_status: new, rule: KEY-3}
  - send: {as: m3, like: m1, caller: CI, importance: high}
  - expect: {receipt: m3, accepted: true, rule: KEY-3}
  - send: {as: again, like: m2}
  - expect: {receipt: again, same_as: m2, rule: AC-5}
  - drain
