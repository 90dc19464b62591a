# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-after-step-back
about: Mail sent after the clock steps back in an outage still expires, by its own ceiling or by the machine's.
needs: [carrier]
covers: [OFF-4]
params: {offline_ceiling_ms: 30m}
only_if: [offline_ceiling / last_retry <= 1000]
machines: {a: {}, b: {s1: idle, s2: idle}}
steps:
  - power_off: b
  - send: {as: early, to: b/s1}
  - await: {carry: early, outcome: offline, rule: CARRY-1}
  - step_clock: {machine: a, by: -1 * offline_ceiling}
  - send: {as: late, to: b/s2}
  - await: {expired: late, reason: offline, within: 3 * offline_ceiling + 4 * (last_retry + slack), rule: OFF-4}
  - await: {expired: early, reason: offline, rule: OFF-4}
