version: 1
id: supercode-0.5.144-off-4
needs: [carrier]
only_if: [offline_ceiling > last_retry + slack]
machines: {a: {}, b: {}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - kill: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, mark: t0, rule: CARRY-1}
  - hub: {does: hold}
  - advance: {to: t0 + offline_ceiling}
  - release: b
