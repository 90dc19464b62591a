# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: power-cut-after-delivery
about: A power cut does not bring back mail that has reached its session, was in an open offer, or was read.
needs: [disk]
covers: [DISK-1]
machines: {a: {s1: busy}}
steps:
  - send: {as: delivered, to: s1}
  - idle: s1
  - cut_power: a
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: offered, to: s1}
  - idle: s1
  - cut_power: a
  - inspect: a
  - busy: s1
  - send: {as: read, to: s1}
  - read: s1
  - cut_power: a
  - send: {as: last, to: s1}
  - turns: s1
  - expect: {message: last, state: delivered, rule: DISK-1}
