# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-all-mail
about: The answer to one probe counts for all of a machine's mail, and expires all that has waited out the ceiling.
needs: [carrier]
covers: [OFF-4, WAKE-4]
only_if: [offline_ceiling > 2 * (last_retry + slack), queue_capacity >= 2]
machines: {a: {}, b: {s1: idle, s2: idle}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - power_off: b
  - send: {as: m1, to: b/s1}
  - await: {carry: m1, outcome: offline, mark: t0, rule: CARRY-1}
  - send: {as: m2, to: b/s1}
  - send: {as: m3, to: b/s2}
  - advance: {to: t0 + last_retry + slack}
  - hub: {does: hold, times: 1}
  - advance: {by: offline_ceiling}
  - release: b
  - await: {expired: m1, reason: offline, within: 0, rule: OFF-4}
  - await: {expired: m2, reason: offline, within: 0, rule: OFF-4}
  - await: {expired: m3, reason: offline, within: 0, rule: OFF-4}
