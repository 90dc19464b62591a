# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: mail-burst
about: Every message of a burst arrives, whether they are offered together or one to a turn.
covers: [MSG-4]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - send: {as: m3, to: s1}
  - advance: {by: 1s}
  - turns: s1
  - expect: {that: offers(m1) + offers(m2) + offers(m3) == 3, rule: MSG-4}
