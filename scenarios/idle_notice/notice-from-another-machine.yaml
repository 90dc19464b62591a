# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-from-another-machine
about: The receiver's machine makes the notice and carries it back. The sender's subscription ends with the carry.
needs: [idle_notice, carrier]
covers: [IDLE-1, IDLE-2, IDLE-4]
params: {idle_subscription_lifetime_ms: 1h}
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {me: idle, s1: ended}, b: {s1: idle, me: idle}}
steps:
  - send: {as: m, to: b/s1, notify: me}
  - await: {reached: m, rule: CARRY-1}
  - replay: {message: m}
  - hub: {to: a, does: unreachable, times: 1}
  - idle: b/s1
  - await: {notice: m, says: idle, as: n, rule: IDLE-2}
  - await: {reached: n, rule: IDLE-4}
  - replay: {message: m}
  - restart: a
  - drain
  - advance: {by: idle_subscription_lifetime}
