# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-clock-steps
about: A step back puts a probe off by no more than its period, and a step past the ceiling expires nothing unasked.
needs: [carrier]
covers: [CLOCK-1]
only_if: [offline_ceiling > 4 * (last_retry + slack)]
machines: {a: {}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - step_clock: {machine: a, by: -1h - 2 * last_retry}
  - await: {carry: m, nth: 2, outcome: offline, within: last_retry, rule: CLOCK-1}
  - power_on: b
  - step_clock: {machine: a, by: offline_ceiling + 1 day + 2 * last_retry}
  - await: {filed: m, rule: OFF-5}
