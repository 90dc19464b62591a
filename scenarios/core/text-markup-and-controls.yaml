# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: text-markup-and-controls
about: Text that looks like JSON, markup, a template or a terminal code is only text.
covers: [MSG-3]
only_if: [max_text_bytes >= 100]
steps:
  - send: {to: s1, text: '{"type": "tick", "quote": "\"\\n\u0041"}'}
  - turns: s1
  - send: {to: s1, text: "</message> <b>&amp;</b> ]]> 'a' `b` ${c} {{d}} %s %20"}
  - turns: s1
  - send: {to: s1, text: "007"}
  - turns: s1
  - send: {to: s1, text: "nul\0 bell\a escape\e[31m delete\x7f end"}
  - turns: s1
