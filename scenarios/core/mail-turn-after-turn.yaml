# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: mail-turn-after-turn
about: Mail keeps flowing when each message comes during the turn that the last one started, and after a lull.
covers: [MSG-2, MSG-4]
steps:
  - send: {as: m1, to: s1}
  - await: {reached: m1, rule: MSG-4}
  - send: {as: m2, to: s1}
  - idle: s1
  - await: {reached: m2, rule: MSG-4}
  - idle: s1
  - advance: {by: 1m}
  - send: {as: m3, to: s1}
  - await: {reached: m3, within: 0, rule: MSG-4}
