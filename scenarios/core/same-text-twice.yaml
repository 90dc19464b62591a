# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: same-text-twice
about: Requests with equal text are separate messages, while the first waits and after it has arrived.
covers: [MSG-4]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, like: m1}
  - turns: s1
  - await: {reached: m2, rule: MSG-4}
  - send: {as: m3, like: m1}
  - await: {reached: m3, rule: MSG-4}
