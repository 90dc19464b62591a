# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-lanes-at-turn-end
about: When a turn ends, steer mail and other mail each go in their own order.
needs: [steer]
covers: [STEER-2]
only_if: [queue_capacity >= 5]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: n1, to: s1, steer: true}
  - send: {as: m2, to: s1}
  - send: {as: n2, to: s1, steer: true}
  - send: {as: n3, to: s1, steer: true}
  - turns: s1
  - expect: {that: offers(m1) + offers(m2) + offers(n1) + offers(n2) + offers(n3) == 5, rule: STEER-2}
