version: 1
id: codex-msg-4
needs: [queue]
machines: {a: {s1: idle}}
steps:
  - send: {as: m1, to: s1}
  - session: {name: s1, turn_end: aborted}
  - send: {as: m2, to: s1}
