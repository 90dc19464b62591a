# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-survives-hub-trouble
about: Answers from the hub alone do not start the ceiling again, and they are all that the expiry counts.
needs: [carrier]
covers: [OFF-1, OFF-4, WAKE-4]
only_if: [offline_ceiling > 4 * (last_retry + slack), wake_attempts > 2]
machines: {a: {}, b: {s1: idle}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - power_off: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, mark: t0, rule: CARRY-1}
  - hub: {does: unreachable, times: 1}
  - await: {carry: m, outcome: unreachable, rule: OFF-2}
  - hub: {does: refuse, times: 1}
  - await: {carry: m, outcome: refused, rule: WAKE-2}
  - restart: a
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + offline_ceiling}
  - release: b
  - await: {expired: m, reason: offline, within: 0, rule: OFF-4}
