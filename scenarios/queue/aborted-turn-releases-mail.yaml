# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: aborted-turn-releases-mail
about: A turn that is aborted releases mail like any other.
needs: [queue]
covers: [QUEUE-3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - session: {name: s1, turn_end: aborted}
  - await: {reached: m, within: 1ms, rule: QUEUE-3}
