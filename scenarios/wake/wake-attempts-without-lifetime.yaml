# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-attempts-without-lifetime
about: Enough failures do not expire a young message. The waits start and end at odd values.
needs: [wake]
covers: [WAKE-2, WAKE-3]
params: {wake_attempts: 2, first_retry_ms: 700ms, last_retry_ms: 5s, local_wake_lifetime_ms: 1m}
only_if:
  - wake_attempts * (wait(wake_attempts) + slack) < 2 * local_wake_lifetime
  - local_wake_lifetime / last_retry <= 10000
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, mark: t0, rule: MSG-4}
  - advance: {to: t0 + local_wake_lifetime - 1ms}
  - expect: {message: m, state: waiting, rule: WAKE-3}
  - await: {expired: m, reason: failed, rule: WAKE-3}
