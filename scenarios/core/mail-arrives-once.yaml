# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: mail-arrives-once
about: Later turns, repeated news of the session and ticks that nobody asked for bring no second copy.
covers: [MSG-2]
steps:
  - send: {as: m, to: s1}
  - tick: a
  - await: {reached: m, rule: MSG-4}
  - tick: a
  - idle: s1
  - idle: s1
  - busy: s1
  - idle: s1
  - advance: {by: last_retry + 1ms}
  - tick: a
  - expect: {that: offers(m) == 1, rule: MSG-2}
