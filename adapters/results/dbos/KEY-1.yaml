version: 1
id: dbos-key-1
needs: [keys]
uses: [now]
only_if: [max_text_bytes >= 8]
machines: {a: {s1: idle}}
steps:
  - send: {as: m, to: s1, delivery: now, text: "1", text_bytes: "min(5000, max_text_bytes)", key: k}
  - idle: s1
  - send: {as: changed, like: m, text: "2"}
  - send: {like: changed}
  - send: {as: again, like: m}
  - expect: {receipt: again, idempotency_status: skipped_duplicate, same_as: m, rule: AC-5}
  - expect: {that: offers(m) == 1, rule: AC-5}
