# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: carry-large-text
about: A text at the size limit crosses the hub whole, and the room that it took is free once it is carried.
needs: [carrier]
covers: [MSG-3, CARRY-2]
params: {max_text_bytes: 100000, queue_capacity: 1}
only_if: [max_text_bytes <= 4194304, max_text_bytes >= a.max_text_bytes]
machines: {a: {}, b: {s1: idle}}
steps:
  - send: {as: m, to: b/s1, text_bytes: max_text_bytes, fill: "é\"\U0001F600"}
  - await: {reached: m, rule: CARRY-2}
  - idle: b/s1
  - send: {as: next, to: b/s1}
  - await: {reached: next, rule: CARRY-1}
