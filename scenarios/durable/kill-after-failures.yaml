# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-after-failures
about: A failure and an expiry are each stored before the reply to them, so neither is lost or repeated.
needs: [durable]
covers: [DUR-1, WAKE-3, WAKE-4]
params: {wake_attempts: 2, local_wake_lifetime_ms: 1s}
only_if: [local_wake_lifetime / last_retry <= 10000]
steps:
  - door: {session: s1, answer: failed}
  - crash: {after: offer_result, lose_reply: true, restart: true}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - crash: {after: offer_result, lose_reply: true, restart: true}
  - await: {expired: m, rule: DUR-1}
  - advance: {by: last_retry + slack}
  - expect: {message: m, state: expired, rule: DUR-1}
