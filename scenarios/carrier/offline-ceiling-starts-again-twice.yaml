# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-starts-again-twice
about: The ceiling starts anew each time that the machine answers itself, and not only the first time.
needs: [carrier]
covers: [OFF-2]
only_if: [wake_attempts > 2, offline_ceiling > 6 * (last_retry + slack)]
machines: {a: {}, b: {}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - hub: {does: offline, times: 1}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - await: {carry: m, outcome: refused, rule: OFF-2}
  - hub: {does: offline, times: 1}
  - await: {carry: m, outcome: offline, mark: t0, rule: WAKE-2}
  - await: {carry: m, outcome: refused, rule: OFF-2}
  - power_off: b
  - await: {carry: m, outcome: offline, rule: WAKE-2}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + offline_ceiling}
  - release: b
  - expect: {message: m, state: waiting, rule: OFF-4}
