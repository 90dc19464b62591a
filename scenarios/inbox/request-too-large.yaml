# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-too-large
about: A text one byte over the limit is rejected in every mode, and the limit counts bytes, not characters.
needs: [checks]
uses: [now, immediate]
covers: [REQ-2]
params: {max_text_bytes: 64}
steps:
  - send: {as: over, to: s1, text_bytes: max_text_bytes + 1}
  - send: {as: wide, to: s1, delivery: now, text_bytes: max_text_bytes + 1, fill: é}
  - send: {to: s1, delivery: immediate, text_bytes: max_text_bytes + 1, fill: "\U0001F600"}
  - expect: {receipt: over, reason: too_large, rule: REQ-2}
  - expect: {receipt: wide, reason: too_large, rule: REQ-2}
  - send: {as: fits, to: s1, delivery: now, text_bytes: max_text_bytes, fill: é}
  - expect: {receipt: fits, reason: delivered, rule: AC-3}
