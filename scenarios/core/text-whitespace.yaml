# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: text-whitespace
about: Text is not trimmed, its line ends are not converted, and white space alone is a text.
covers: [MSG-3]
only_if: [max_text_bytes >= 100]
steps:
  - send: {to: s1, text: "  two  spaces\tand a tab \n"}
  - turns: s1
  - send: {to: s1, text: "\nunix\nwindows\r\nmac\r\n\n\nend\r"}
  - turns: s1
  - send: {as: blank, to: s1, text: " "}
  - await: {reached: blank, rule: MSG-4}
