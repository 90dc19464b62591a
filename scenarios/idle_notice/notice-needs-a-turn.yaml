# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-needs-a-turn
about: A receiver that never worked is not said to be idle. The subscription outlives the wake, and expires.
needs: [idle_notice]
covers: [IDLE-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s, idle_subscription_lifetime_ms: 1h}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: idle, me: idle}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1, notify: me}
  - idle: s1
  - await: {expired: m, rule: WAKE-3}
  - idle: s1
  - await: {notice: m, says: expired, rule: IDLE-2}
