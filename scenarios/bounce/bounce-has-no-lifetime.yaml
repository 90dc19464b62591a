# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-has-no-lifetime
about: A message bounces however long it has waited, even past the lifetime of a subscription.
needs: [bounce, queue]
covers: [BOUNCE-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: busy, s2: idle}}
steps:
  - send: {as: m, to: s1, from: s2, bounce: true}
  - advance: {by: idle_subscription_lifetime + key_retention + filed_id_retention}
  - tick: a
  - end: s1
  - await: {bounce: m, undelivered: failed, rule: BOUNCE-1}
  - drain
