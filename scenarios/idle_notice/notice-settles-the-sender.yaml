# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-settles-the-sender
about: A notice that comes back while the carry's answer is lost settles the sender's subscription too.
needs: [idle_notice, carrier]
covers: [IDLE-1, IDLE-4]
params: {idle_subscription_lifetime_ms: 2m}
only_if:
  - idle_subscription_lifetime >= 2m
  - idle_subscription_lifetime / last_retry <= 1000
  - filed_id_retention > 2 * idle_subscription_lifetime
machines: {a: {me: idle}, b: {s1: ended}}
steps:
  - hub: {to: b, does: lose_answer}
  - send: {as: m, to: b/s1, notify: me}
  - await: {notice: m, says: ended, rule: IDLE-2}
  - read: b/s1
  - advance: {to: m + idle_subscription_lifetime + slack + 1ms}
