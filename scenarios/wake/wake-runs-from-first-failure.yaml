# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-runs-from-first-failure
about: The wait and the lifetime run from when a failure is answered, not from the filing or the offer.
needs: [wake]
covers: [WAKE-2, WAKE-3]
params: {wake_attempts: 1, local_wake_lifetime_ms: 20s}
only_if: [local_wake_lifetime / last_retry <= 10000]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, rule: MSG-4}
  - advance: {by: 2 * local_wake_lifetime + last_retry}
  - door: {session: s1, answer: failed}
  - answer: {session: s1, outcome: failed}
  - mark: t0
  - await: {expired: m, rule: WAKE-3}
  - expect: {that: now >= t0 + local_wake_lifetime, rule: WAKE-3}
