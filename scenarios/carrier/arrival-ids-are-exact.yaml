# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: arrival-ids-are-exact
about: Ids from other implementations are any strings, compared exactly, and they set no order.
needs: [carrier]
covers: [CARRY-2]
only_if: [queue_capacity >= 7]
machines: {b: {s1: busy}}
steps:
  - file: {as: m, to: s1, id: z-9, text: x}
  - file: {to: s1, id: Z-9, text: x}
  - file: {to: s1, id: "z-9 ", text: x}
  - file: {to: s1, id: y-9, text: x}
  - send: {to: s1}
  - file: {to: s1, id: "x/\u00e9:\n\"1\"", text: x}
  - file: {as: last, to: s1, id: "0", text: x}
  - restart: b
  - turns: s1
  - await: {reached: last, rule: CARRY-2}
