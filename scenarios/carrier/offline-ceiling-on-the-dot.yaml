# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-on-the-dot
about: An `offline` answer exactly at the ceiling expires the message, and its record survives a restart.
needs: [carrier]
covers: [OFF-4, WAKE-4]
only_if: [offline_ceiling > last_retry + slack]
machines: {a: {}, b: {s1: idle}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - power_off: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, mark: t0, rule: CARRY-1}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + offline_ceiling}
  - release: b
  - await: {expired: m, reason: offline, within: 0, rule: OFF-4}
  - restart: a
  - expect: {message: m, state: expired, rule: WAKE-4}
