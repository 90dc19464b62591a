# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-as-turn-ends
about: A cancel right at the end of a turn either withdraws a message or says that it is too late.
needs: [cancel, queue]
covers: [CANCEL-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - send: {as: m3, to: s1}
  - rush
  - idle: s1
  - cancel: {message: m1}
  - cancel: {message: m2}
  - turns: s1
  - await: {reached: m3, rule: CANCEL-2}
