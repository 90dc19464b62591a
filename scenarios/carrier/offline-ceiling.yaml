# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling
about: Mail for a machine that stays offline expires after the ceiling, 30 days by default, and not before.
needs: [carrier]
covers: [OFF-1, OFF-2, OFF-4, WAKE-4]
only_if: [offline_ceiling / last_retry <= 100000]
machines: {a: {}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, mark: t0, rule: CARRY-1}
  - advance: {to: t0 + offline_ceiling - 1ms}
  - expect: {message: m, state: waiting, rule: OFF-4}
  - await: {expired: m, reason: offline, rule: OFF-4}
  - power_on: b
  - advance: {by: 2 * last_retry}
  - expect: {message: m, state: expired, rule: WAKE-4}
