# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: restart-keeps-mail
about: A restart keeps waiting mail whole, repeats nothing that arrived, and reuses no id.
needs: [wake]
covers: [MSG-2, MSG-3]
only_if: [max_text_bytes >= 100]
machines: {a: {s1: idle, s2: ended, s3: busy}}
steps:
  - send: {as: done, to: s1}
  - await: {reached: done, rule: MSG-4}
  - restart: a
  - send: {as: m, to: s2, text: " caf\u00e9\r\n\U0001F600\u2028\\n\t", source: ci, importance: high}
  - send: {to: s3, text: "nul\0 end"}
  - restart: a
  - restart: a
  - idle: s2
  - await: {reached: m, rule: MSG-4}
  - turns: s1
  - send: {as: fresh, to: s1}
  - expect: {receipt: fresh, other_than: done, rule: MSG-1}
  - drain
