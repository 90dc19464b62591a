version: 1
id: opencode-key-1
needs: [keys]
uses: [inbox]
only_if: [max_text_bytes >= 8]
machines: {a: {s1: busy, s2: idle}}
steps:
  - send: {as: m, to: s1, text: deploy, key: k}
  - send: {as: new_case, like: m, text: Deploy}
  - send: {as: new_space, like: m, text: "deploy "}
  - send: {as: new_mode, like: m, delivery: now}
  - send: {as: new_strict, like: m, strict: true}
  - send: {as: new_source, like: m, source: ci}
  - send: {as: new_importance, like: m, importance: high}
  - send: {as: new_from, like: m, set: {from: s2}}
  - expect: {receipt: new_case, reason: idempotency_conflict, idempotency_status: conflict, rule: KEY-1}
  - drain
