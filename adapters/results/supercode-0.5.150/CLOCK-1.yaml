version: 1
id: supercode-0.5.150-clock-1
needs: [carrier]
only_if: [offline_ceiling > 4 * (last_retry + slack)]
machines: {a: {}, b: {}}
steps:
  - kill: b
  - send: {as: m, to: b/s1}
  - step_clock: {machine: a, by: -1h - 2 * last_retry}
  - await: {carry: m, outcome: offline, nth: 2, within: last_retry, rule: CLOCK-1}
