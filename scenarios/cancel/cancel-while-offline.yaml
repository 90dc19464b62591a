# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-while-offline
about: Withdrawing the message that probes an offline machine adds no probe, and the mail behind it takes over.
needs: [cancel, carrier]
covers: [CANCEL-2, OFF-2]
only_if: [queue_capacity >= 2, offline_ceiling > 3 * (last_retry + slack)]
machines: {a: {}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - send: {as: behind, to: b/s1}
  - advance: {by: last_retry / 2}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - await: {carry: behind, outcome: offline, within: last_retry, rule: OFF-2}
  - drain
  - expect: {session: b/s1, reached: [behind], rule: CANCEL-2}
