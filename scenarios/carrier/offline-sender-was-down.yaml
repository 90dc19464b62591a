# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-sender-was-down
about: A sender that was itself down past the ceiling asks once more, and its mail arrives.
needs: [carrier]
covers: [CARRY-1]
machines: {a: {}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - power_off: a
  - advance: {by: offline_ceiling + 1 day}
  - power_on: b
  - power_on: a
  - await: {filed: m, rule: OFF-5}
