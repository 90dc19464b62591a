# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: power-cut-after-receipt
about: Accepted mail outlasts a power cut that comes right after its receipt, and keeps its order.
needs: [disk]
covers: [DISK-1]
machines: {a: {s1: busy}}
steps:
  - send: {as: first, to: s1}
  - cut_power: a
  - inspect: a
  - send: {as: second, to: s1}
  - send: {as: third, to: s1}
  - cut_power: a
  - inspect: a
  - turns: s1
  - expect: {session: s1, reached: [first, second, third], rule: DISK-1}
