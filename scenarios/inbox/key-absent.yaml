# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-absent
about: Requests without a key, or with a null one, are never taken for repeats.
needs: [keys]
covers: [KEY-3]
only_if: [queue_capacity >= 4]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, like: m1}
  - expect: {receipt: m2, other_than: m1, idempotency_status: none, rule: KEY-3}
  - send: {as: m3, like: m1, set: {idempotency_key: null}}
  - send: {as: m4, like: m3}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3, m4], rule: KEY-3}
