# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-expires-after-near-miss
about: After an `offline` answer one millisecond short of the ceiling, it is the next one that expires the message.
needs: [carrier]
covers: [OFF-4]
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
  - await: {expired: m, reason: offline, within: last_retry + slack, rule: OFF-4}
