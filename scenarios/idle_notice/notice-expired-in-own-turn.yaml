# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-expired-in-own-turn
about: The lifetime runs from the filing, not from the delivery, and ends even in the message's own turn.
needs: [idle_notice]
covers: [IDLE-2]
params: {idle_subscription_lifetime_ms: 10m}
only_if: [idle_subscription_lifetime > wait(1) + 2 * slack]
machines: {a: {s1: idle, me: idle}}
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m, to: s1, notify: me}
  - await: {reached: m, rule: WAKE-2}
  - await: {notice: m, says: expired, within: m + idle_subscription_lifetime - now, rule: IDLE-2}
  - drain
