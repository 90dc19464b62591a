# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-from-both-machines
about: The sender says `expired` while the receiver is offline. The message arrives later, and no second notice does.
needs: [idle_notice, carrier]
covers: [IDLE-2, IDLE-4]
params: {idle_subscription_lifetime_ms: 10m}
only_if:
  - offline_ceiling > idle_subscription_lifetime + 4 * (last_retry + slack)
  - idle_subscription_lifetime / last_retry <= 1000
machines: {a: {me: idle}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1, notify: me}
  - await: {notice: m, says: expired, as: n, rule: IDLE-2}
  - await: {reached: n, rule: IDLE-4}
  - restart: a
  - power_on: b
  - await: {reached: m, rule: OFF-3}
  - drain
