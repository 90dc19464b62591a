# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-starts-again
about: When the machine answers itself, even with a refusal, the next outage gets a whole new ceiling.
needs: [carrier]
covers: [OFF-2]
only_if: [offline_ceiling > 4 * (last_retry + slack)]
machines: {a: {}, b: {}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - hub: {does: offline, times: 1}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, mark: t0, rule: CARRY-1}
  - await: {carry: m, outcome: refused, rule: OFF-2}
  - restart: a
  - power_off: b
  - await: {carry: m, outcome: offline, rule: WAKE-2}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + offline_ceiling}
  - release: b
  - expect: {message: m, state: waiting, rule: OFF-4}
