# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-expiry-remote
about: A message that is always refused is retried, then expires. By default that is 872 attempts, ending at 259,410 s.
needs: [carrier]
covers: [WAKE-1, WAKE-2, WAKE-3, WAKE-4]
only_if: [remote_wake_lifetime / last_retry <= 100000]
machines: {a: {}, b: {s1: idle}}
steps:
  - hub: {to: b, does: refuse}
  - send: {as: m, to: b/s1}
  - await: {expired: m, reason: failed, rule: WAKE-3}
  - expect: {that: now - m >= remote_wake_lifetime, rule: WAKE-3}
  - hub: {to: b, does: relay}
  - advance: {by: 2 * last_retry}
  - expect: {message: m, state: expired, rule: WAKE-4}
