# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-for-each-subscriber
about: Each subscriber is told. Two subscriptions of one subscriber may share a notice, and neither comes up again.
needs: [idle_notice]
covers: [IDLE-1]
params: {idle_subscription_lifetime_ms: 10m}
only_if: [idle_subscription_lifetime >= 2m, queue_capacity >= 3]
machines: {a: {s1: busy, me: idle, you: idle}}
steps:
  - send: {as: m1, to: s1, notify: me}
  - send: {as: m2, to: s1, notify: me}
  - send: {as: m3, to: s1, notify: you}
  - end: s1
  - await: {notice: m3, says: ended, within: 0, rule: IDLE-1}
  - expect: {that: notices(m1) + notices(m2) >= 1, rule: IDLE-1}
  - restart: a
  - drain
  - advance: {by: idle_subscription_lifetime}
