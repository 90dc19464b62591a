# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-order-many
about: Twelve messages filed in one millisecond keep their order, so the tenth does not sort before the second.
needs: [queue]
covers: [QUEUE-2]
only_if: [queue_capacity >= 12]
machines: {a: {s1: busy}}
steps:
  - send: {as: last, to: s1, count: 12}
  - turns: s1
  - await: {reached: last, rule: MSG-4}
