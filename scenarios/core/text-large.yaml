# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: text-large
about: A text larger than a pipe's buffer arrives whole, with characters that straddle every likely boundary.
covers: [MSG-3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, text_bytes: "min(200000, max_text_bytes)", fill: "é日\U0001F600"}
  - idle: s1
  - await: {reached: m, rule: MSG-4}
