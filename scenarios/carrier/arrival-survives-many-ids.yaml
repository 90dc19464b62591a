# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: arrival-survives-many-ids
about: An id is not pushed out by many newer ones.
needs: [carrier]
covers: [CARRY-2, MSG-2]
only_if: [filed_id_retention >= 2h]
machines: {a: {}, b: {s1: idle}}
steps:
  - door: {session: b/s1, turn: 0}
  - file: {as: m, to: b/s1}
  - await: {reached: m, rule: CARRY-2}
  - send: {as: last, to: b/s1, count: "min(130, queue_capacity)"}
  - await: {reached: last, within: 1h, rule: CARRY-1}
  - replay: {message: m}
  - drain
  - expect: {that: offers(m) == 1, rule: CARRY-2}
