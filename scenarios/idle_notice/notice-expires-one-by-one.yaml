# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-expires-one-by-one
about: Subscriptions that were filed at different times expire at different times, by the machine's own clock.
needs: [idle_notice]
covers: [IDLE-1, IDLE-2]
params: {idle_subscription_lifetime_ms: 10m}
only_if: [idle_subscription_lifetime >= 2m, queue_capacity >= 2]
machines: {a: {s1: busy, me: idle}}
steps:
  - door: {session: me, turn: 1s}
  - send: {as: m1, to: s1, notify: me}
  - advance: {by: 30s}
  - send: {as: m2, to: s1, notify: me}
  - step_clock: {machine: a, by: idle_subscription_lifetime - 45s}
  - await: {notice: m1, says: expired, within: 15s, rule: IDLE-2}
  - expect: {that: notices(m2) == 0, rule: IDLE-2}
  - await: {notice: m2, says: expired, within: 30s, rule: IDLE-2}
