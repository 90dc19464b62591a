# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-default-size-limit
about: With the contract's own limit, a text of one mebibyte arrives whole and one byte more is rejected.
needs: [checks]
covers: [MSG-3, REQ-2]
steps:
  - send: {as: fits, to: s1, text_bytes: max_text_bytes}
  - await: {reached: fits, rule: MSG-4}
  - send: {as: over, to: s1, text_bytes: max_text_bytes + 1}
  - expect: {receipt: over, reason: too_large, rule: REQ-2}
