# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-after-expiry
about: Expired mail goes stale at its deadline too, across a restart, and is then not read.
needs: [deadline]
covers: [TTL-1, TTL-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: ended}}
steps:
  - send: {as: m, to: s1, expires_in: 2 * (local_wake_lifetime + (wake_attempts + 2) * (last_retry + slack))}
  - await: {expired: m, rule: WAKE-3}
  - restart: a
  - await: {stale: m, rule: TTL-2}
  - inspect: a
  - read: s1
