# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-for-offline-machine
about: A notice for an offline machine is paced with the other mail for its session, and leaves with it.
needs: [idle_notice, carrier]
covers: [IDLE-4, OFF-2]
params: {queue_capacity: 1}
only_if: [idle_subscription_lifetime >= 2m, offline_ceiling > 6 * (last_retry + slack)]
machines: {a: {me: idle}, b: {s1: idle}}
steps:
  - send: {as: m, to: b/s1, notify: me}
  - await: {reached: m, rule: CARRY-1}
  - power_off: a
  - send: {as: reply, via: b, to: a/me}
  - await: {carry: reply, outcome: offline, rule: CARRY-1}
  - idle: b/s1
  - await: {notice: m, says: idle, as: n, rule: IDLE-2}
  - restart: b
  - advance: {by: b.last_retry}
  - power_on: a
  - await: {filed: n, rule: IDLE-4}
  - drain
