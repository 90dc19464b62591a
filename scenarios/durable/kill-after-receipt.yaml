# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-after-receipt
about: A message is stored whole before its receipt is written, even if nobody gets to read that receipt.
needs: [durable]
covers: [DUR-1]
machines: {a: {s1: busy, s2: busy}}
steps:
  - crash: {after: inject, restart: true}
  - send: {as: m1, to: s1, text_bytes: "min(70000, max_text_bytes)"}
  - crash: {after: inject, lose_reply: true, restart: true}
  - send: {as: m2, to: s2}
  - drain
