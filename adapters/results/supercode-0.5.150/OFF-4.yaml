version: 1
id: supercode-0.5.150-off-4
needs: [carrier]
only_if: [offline_ceiling > 4 * (last_retry + slack), wake_attempts > 2]
machines: {a: {}, b: {}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - kill: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, mark: t0, rule: CARRY-1}
  - hub: {does: unreachable}
  - await: {carry: m, outcome: unreachable, rule: OFF-2}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + offline_ceiling}
  - release: b
