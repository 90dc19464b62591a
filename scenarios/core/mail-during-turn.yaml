# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: mail-during-turn
about: Mail taken during a turn starts the next one, with no other input to prompt it.
covers: [MSG-4]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - expect: {receipt: m, accepted: true, rule: MSG-4}
  - advance: {by: 1s}
  - idle: s1
  - await: {reached: m, within: 0, rule: MSG-4}
