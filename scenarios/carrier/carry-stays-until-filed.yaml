# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: carry-stays-until-filed
about: A carry that goes unanswered leaves its message with the sender, which tries again.
needs: [carrier]
covers: [CARRY-1, WAKE-1]
machines: {a: {}, b: {s1: idle}}
steps:
  - power_off: hub
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: unreachable, rule: CARRY-1}
  - expect: {message: m, state: waiting, rule: CARRY-1}
  - power_on: hub
  - await: {filed: m, within: wait(1), rule: WAKE-2}
  - await: {reached: m, rule: CARRY-2}
