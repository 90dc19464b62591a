version: 1
id: codex-mid-turn-msg-4
needs: [queue]
machines: {a: {s1: idle}}
steps:
  - busy: s1
  - send: {as: m5, to: s1}
  - session: {name: s1, turn_end: aborted}
  - drain
