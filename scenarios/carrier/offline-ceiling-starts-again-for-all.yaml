# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-starts-again-for-all
about: When the machine answers itself, the ceiling starts anew for the mail behind the carried message too.
needs: [carrier, queue]
covers: [OFF-2]
only_if: [offline_ceiling > 6 * (last_retry + slack), queue_capacity >= 2]
machines: {a: {}, b: {}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - hub: {does: offline, times: 2}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - send: {as: behind, to: b/s1}
  - await: {carry: m, outcome: offline, mark: t0, rule: OFF-2}
  - await: {carry: m, outcome: refused, rule: OFF-2}
  - power_off: b
  - await: {carry: m, outcome: offline, rule: WAKE-2}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + offline_ceiling}
  - release: b
  - expect: {message: behind, state: waiting, rule: OFF-4}
