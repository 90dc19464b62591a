# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-with-keys
about: "`notify_undelivered` is part of a keyed request's content. A repeat adds no bounce, and a rejection gets none."
needs: [bounce, keys]
uses: [immediate]
covers: [BOUNCE-1, AC-5, KEY-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if:
  - key_retention > 2 * (local_wake_lifetime + (wake_attempts + 3) * (last_retry + slack))
  - local_wake_lifetime / last_retry <= 10000
  - queue_capacity >= 2
machines: {a: {s1: ended, s2: busy, s3: ended}}
steps:
  - send: {as: m, to: s1, key: k, notify: s2, bounce: true}
  - send: {like: m}
  - send: {as: changed, like: m, bounce: false}
  - send: {to: s3, delivery: immediate, from: s2, bounce: true}
  - await: {bounce: m, rule: BOUNCE-1}
  - send: {like: m}
  - drain
  - expect: {that: bounces(m) == 1, rule: BOUNCE-1}
  - expect: {receipt: changed, reason: idempotency_conflict, rule: KEY-1}
