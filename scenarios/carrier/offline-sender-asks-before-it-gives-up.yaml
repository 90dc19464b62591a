# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-sender-asks-before-it-gives-up
about: A sender that was itself down past the ceiling gives its mail up only when it has asked once more.
needs: [carrier]
covers: [OFF-4, OFF-5]
machines: {a: {}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - power_off: a
  - advance: {by: offline_ceiling + last_retry + 1 day}
  - power_on: a
  - await: {expired: m, reason: offline, within: slack, rule: OFF-4}
