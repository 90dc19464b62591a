# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: failed-turn-releases-mail
about: A turn that ends in an error releases mail like any other.
needs: [queue]
covers: [QUEUE-3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - session: {name: s1, turn_end: error}
  - await: {reached: m, within: 1ms, rule: QUEUE-3}
