# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-compared-exactly
about: Keys that differ only in case, space, Unicode form, punctuation or their last byte are different keys.
needs: [keys]
uses: [now]
covers: [KEY-3]
steps:
  - door: {session: s1, turn: 0}
  - send: {as: m, to: s1, delivery: now, key: "caf\u00e9"}
  - send: {like: m, key: "Caf\u00e9"}
  - send: {like: m, key: "caf\u00e9 "}
  - send: {like: m, key: "cafe\u0301"}
  - send: {like: m, key: "caf\u00e8"}
  - send: {like: m, key: "a/b"}
  - send: {like: m, key: "a_b"}
  - send: {like: m, key: "a_b\0c"}
  - send: {like: m, key: "1"}
  - send: {like: m, key: "01"}
  - send: {like: m, key: __proto__}
  - send: {as: long1, like: m, key: "1", key_bytes: 255}
  - send: {as: long2, like: m, key: "2", key_bytes: 255}
  - expect: {receipt: long2, other_than: long1, idempotency_status: new, rule: KEY-3}
  - send: {as: again, like: long1}
  - expect: {receipt: again, same_as: long1, rule: AC-5}
