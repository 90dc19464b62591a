# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-on-the-dot
about: An `offline` answer exactly at the ceiling expires all the mail that waited so long, not only the probe's.
needs: [carrier, queue]
covers: [OFF-4, WAKE-4]
only_if: [offline_ceiling > last_retry + 2 * slack, queue_capacity >= 2]
machines: {a: {}, b: {s1: idle}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - power_off: b
  - rush
  - send: {as: m1, to: b/s1}
  - send: {as: m2, to: b/s1}
  - await: {carry: m1, outcome: offline, mark: t0, rule: CARRY-1}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + offline_ceiling}
  - release: b
  - await: {expired: m1, reason: offline, within: 0, rule: OFF-4}
  - await: {expired: m2, reason: offline, within: 0, rule: OFF-4}
  - inspect: a
