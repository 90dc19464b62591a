# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-outlives-failed-carry
about: The sender keeps a subscription after its message has expired unsent.
needs: [idle_notice, carrier]
covers: [IDLE-2]
params: {wake_attempts: 2, remote_wake_lifetime_ms: 5s, idle_subscription_lifetime_ms: 1h}
only_if: [remote_wake_lifetime / last_retry <= 1000]
machines: {a: {me: idle}}
steps:
  - send: {as: m, to: nowhere/s1, notify: me}
  - await: {expired: m, reason: failed, rule: WAKE-3}
  - restart: a
  - await: {notice: m, says: expired, rule: IDLE-2}
