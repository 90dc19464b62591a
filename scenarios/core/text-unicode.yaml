# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: text-unicode
about: Text is not normalised, re-encoded or stripped of invisible characters.
covers: [MSG-3]
only_if: [max_text_bytes >= 100]
steps:
  - send: {to: s1, text: "caf\u00e9 cafe\u0301 \ufb01 \u212b \u0130\u00df 日本語"}
  - turns: s1
  - send: {to: s1, text: "\U0001F469\u200d\U0001F4BB \U0010FFFF \ufffd \uffff"}
  - turns: s1
  - send: {to: s1, text: "\ufeffmark \u202eright\u202c \u200b\u00a0 line\u2028para\u2029next\u0085end"}
  - turns: s1
