id: key-conflict-changes-nothing
about: After a conflict the key still stands for the first request, also once that has been delivered.
needs: [keys]
uses: [now]
covers: [KEY-1, AC-5]
only_if: [max_text_bytes >= 8]
steps:
  # The two texts differ only in their last byte.
  - send: {as: m, to: s1, delivery: now, key: k, text: "1", text_bytes: "min(5000, max_text_bytes)"}
  - idle: s1
  - send: {as: changed, like: m, text: "2"}
  - send: {like: changed}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, idempotency_status: skipped_duplicate, rule: AC-5}
  - expect: {that: offers(m) == 1, rule: AC-5}
