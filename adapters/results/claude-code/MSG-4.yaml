version: 1
id: claude-code-msg-4
only_if: [max_text_bytes >= 100]
machines: {a: {s1: idle}}
steps:
  - send: {as: blank, to: s1, text: " "}
