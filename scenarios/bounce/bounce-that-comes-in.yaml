# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-that-comes-in
about: A bounce that is carried in is filed in a full queue, settles no subscription, and shuts out no notice.
needs: [bounce, carrier]
covers: [BOUNCE-2]
params: {queue_capacity: 2, idle_subscription_lifetime_ms: 1m}
only_if: [queue_capacity <= 100, idle_subscription_lifetime / last_retry <= 1000, offline_ceiling > 2 * idle_subscription_lifetime + 1h]
machines: {a: {s2: busy, s3: idle}, b: {s1: busy, s3: busy}}
steps:
  - hub: {to: b, does: offline}
  - send: {as: m1, to: b/s3, notify: s3, bounce: true}
  - file: {to: s3, in_reply_to: m1, undelivered: failed}
  - turns: s3
  - file: {as: told, to: s3, in_reply_to: m1, notice: ended}
  - await: {reached: told, within: 0, rule: BOUNCE-2}
  - send: {to: s2, count: queue_capacity}
  - send: {as: m2, to: b/s1, notify: s2, bounce: true}
  - file: {as: bounced, to: s2, in_reply_to: m2, undelivered: stale}
  - await: {filed: bounced, within: 0, rule: BOUNCE-2}
  - await: {notice: m2, says: expired, within: idle_subscription_lifetime, rule: BOUNCE-2}
  - drain
