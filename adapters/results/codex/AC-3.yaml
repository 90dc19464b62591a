version: 1
id: codex-ac-3
needs: [now]
uses: [immediate]
machines: {a: {s1: busy}}
steps:
  - session: {name: s1, turn_end: aborted}
  - send: {as: m1, to: s1, delivery: immediate}
  - expect: {receipt: m1, reason: delivered, rule: AC-3}
  - session: {name: s1, turn_end: error}
  - send: {as: m2, to: s1, delivery: now}
  - expect: {receipt: m2, reason: delivered, rule: AC-3}
