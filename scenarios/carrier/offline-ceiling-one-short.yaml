# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-one-short
about: An `offline` answer one millisecond short of the ceiling expires nothing.
needs: [carrier]
covers: [OFF-2]
only_if: [offline_ceiling > last_retry + slack]
machines: {a: {}, b: {s1: idle}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - power_off: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, mark: t0, rule: CARRY-1}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + offline_ceiling - 1ms}
  - release: b
  - expect: {message: m, state: waiting, rule: OFF-4}
  - power_on: b
  - await: {filed: m, rule: OFF-5}
