# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-not-repeated-after-abort
about: Steer mail that has entered a turn does not come again when that turn is aborted.
needs: [steer]
covers: [STEER-1, MSG-2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, steer: true}
  - tool_call: s1
  - session: {name: s1, turn_end: aborted}
  - busy: s1
  - tool_call: s1
  - turns: s1
  - expect: {that: offers(m) == 1, rule: MSG-2}
