# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: broken-turn-keeps-order
about: New mail does not overtake what waited behind an aborted turn, whether the node releases that or holds it.
needs: [queue]
covers: [QUEUE-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - session: {name: s1, turn_end: aborted}
  - send: {as: m3, to: s1}
  - busy: s1
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: MSG-4}
