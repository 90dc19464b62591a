# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: text-at-limit
about: The size limit is inclusive, and counts the text's bytes, not those of its JSON form.
covers: [MSG-3, MSG-4]
params: {max_text_bytes: 300}
only_if: [max_text_bytes <= 4194304]
steps:
  - send: {as: plain, to: s1, text_bytes: max_text_bytes}
  - expect: {receipt: plain, accepted: true, rule: MSG-4}
  - turns: s1
  - send: {as: escaped, to: s1, text_bytes: max_text_bytes, fill: "\"é\n"}
  - await: {reached: escaped, rule: MSG-4}
