# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: mail-backlog
about: A backlog of seventy messages arrives in full, however the node divides it into offers.
covers: [MSG-4]
machines: {a: {s1: busy}}
steps:
  - send: {as: last, to: s1, count: "min(70, queue_capacity)"}
  - turns: s1
  - await: {reached: last, rule: MSG-4}
