# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-in-place-of-offline-expiry
about: An `offline` answer that comes after both the ceiling and the deadline makes a message stale, and not expired.
needs: [deadline, carrier]
covers: [TTL-2]
only_if: [offline_ceiling > 3 * (last_retry + slack)]
machines: {a: {}, b: {s1: idle}}
steps:
  - network: {timeout: 2 * offline_ceiling}
  - power_off: b
  - send: {as: m, to: b/s1, expires_in: offline_ceiling}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - hub: {does: hold, times: 1}
  - advance: {by: offline_ceiling + slack}
  - release: b
  - await: {stale: m, within: 0, rule: TTL-2}
  - drain
