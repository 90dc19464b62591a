# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-only-once
about: Mail that has bounced when it expired does not bounce again when it goes stale, however much later.
needs: [bounce, deadline]
covers: [BOUNCE-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s, filed_id_retention_ms: 1h}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: ended, s2: idle}}
steps:
  - send:
      as: m
      to: s1
      from: s2
      bounce: true
      expires_in: filed_id_retention + 2 * (local_wake_lifetime + (wake_attempts + 2) * (last_retry + slack))
  - await: {bounce: m, undelivered: failed, rule: BOUNCE-1}
  - turns: s2
  - restart: a
  - await: {stale: m, rule: TTL-2}
  - drain
  - expect: {that: bounces(m) == 1, rule: BOUNCE-1}
