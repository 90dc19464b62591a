version: 1
id: supercode-0.5.144-clock-1
needs: [carrier]
only_if: [offline_ceiling > 4 * (last_retry + slack)]
machines: {a: {}}
steps:
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, nth: 2, within: last_retry, rule: CLOCK-1}
