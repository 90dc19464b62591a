# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: mail-outlasts-long-turn
about: Mail does not go stale, however long the turn that it waits behind.
covers: [MSG-4]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - advance: {by: 2 * local_wake_lifetime}
  - tick: a
  - idle: s1
  - await: {reached: m, within: 0, rule: MSG-4}
