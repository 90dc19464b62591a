# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-repeat-after-expiry
about: A repeat neither revives a message that has expired or been read, nor hastens its retry.
needs: [wake, keys]
uses: [now]
covers: [AC-5, WAKE-4]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if:
  - key_retention > local_wake_lifetime + (wake_attempts + 3) * (last_retry + slack)
  - local_wake_lifetime / last_retry <= 10000
machines: {a: {s1: ended}}
steps:
  - send: {as: m, to: s1, delivery: now, key: k}
  - send: {like: m}
  - await: {expired: m, rule: WAKE-3}
  - idle: s1
  - send: {as: after_expiry, like: m}
  - expect: {receipt: after_expiry, same_as: m, reason: downgraded_unavailable, rule: AC-5}
  - advance: {by: slack + 1ms}
  - read: s1
  - send: {as: after_read, like: m}
  - expect: {receipt: after_read, same_as: m, rule: AC-5}
