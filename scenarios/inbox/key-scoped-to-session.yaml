# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-scoped-to-session
about: One key makes a message in each session, even where the session and the key spell the same when joined.
needs: [keys]
covers: [KEY-3]
only_if: [queue_capacity >= 3]
machines: {a: {s: busy, s1: busy, "s:1": busy}}
steps:
  - send: {as: m, to: s1, key: k}
  - send: {as: elsewhere, like: m, to: "s:1"}
  - expect: {receipt: elsewhere, other_than: m, idempotency_status: new, rule: KEY-3}
  - send: {as: glued, like: m, to: s, key: 1k}
  - expect: {receipt: glued, other_than: m, rule: KEY-3}
  - send: {as: joined, like: m, to: s, key: "1:k"}
  - expect: {receipt: joined, other_than: elsewhere, rule: KEY-3}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: AC-5}
