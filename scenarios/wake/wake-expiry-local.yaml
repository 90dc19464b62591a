# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-expiry-local
about: A message whose door always fails is retried, then expires. By default that is 14 attempts, ending at 2,010 s.
needs: [wake]
covers: [WAKE-1, WAKE-2, WAKE-3, WAKE-4, READ-1]
only_if: [local_wake_lifetime / last_retry <= 100000]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1}
  - await: {expired: m, reason: failed, rule: WAKE-3}
  - expect: {that: failures(m) >= wake_attempts, rule: WAKE-3}
  - expect: {that: now - m >= local_wake_lifetime, rule: WAKE-3}
  - advance: {by: 2 * last_retry}
  - expect: {message: m, state: expired, rule: WAKE-4}
