# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-sender-lets-go
about: Once a carry is answered `filed`, the lifetime runs from that filing and only the receiver's machine speaks.
needs: [idle_notice, carrier]
covers: [IDLE-1, IDLE-2]
params: {idle_subscription_lifetime_ms: 1h}
only_if: [idle_subscription_lifetime > 2 * (last_retry + slack), offline_ceiling > last_retry + slack]
machines: {a: {me: idle}, b: {s1: idle}}
steps:
  - hub: {to: b, does: offline, times: 1}
  - send: {as: m, to: b/s1, notify: me}
  - await: {filed: m, mark: t0, rule: OFF-2}
  - restart: a
  - advance: {to: t0 + b.idle_subscription_lifetime - 1ms}
  - tick: b
  - expect: {that: notices(m) == 0, rule: IDLE-1}
  - await: {notice: m, says: expired, as: n, within: 1ms, rule: IDLE-2}
  - await: {reached: n, rule: IDLE-4}
