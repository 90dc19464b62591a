# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-after-offline-expiry
about: Mail that has expired because its machine stayed offline still goes stale at its deadline.
needs: [deadline, carrier]
covers: [TTL-2]
params: {offline_ceiling_ms: 20m}
only_if: [offline_ceiling / last_retry <= 1000]
machines: {a: {}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1, expires_in: offline_ceiling + 4 * (last_retry + slack)}
  - await: {expired: m, reason: offline, rule: OFF-4}
  - await: {stale: m, within: offline_ceiling + 4 * (last_retry + slack), rule: TTL-2}
  - drain
