# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-ends-subscription-of-expired-mail
about: A subscription outlasts its message's expiry, and still ends without a notice when that message is withdrawn.
needs: [cancel, idle_notice]
covers: [CANCEL-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s, idle_subscription_lifetime_ms: 1h}
only_if: [wake_attempts == 2, idle_subscription_lifetime > local_wake_lifetime + 4 * (last_retry + slack)]
machines: {a: {s1: idle, s2: busy}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1, notify: s2}
  - await: {expired: m, rule: WAKE-3}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - advance: {by: idle_subscription_lifetime + slack}
  - drain
  - expect: {that: notices(m) == 0, rule: CANCEL-2}
