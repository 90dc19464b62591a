# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-ends-senders-subscription
about: Mail that goes stale before it is carried takes with it the subscription that its sender's machine holds.
needs: [deadline, idle_notice, carrier]
covers: [TTL-2]
params: {idle_subscription_lifetime_ms: 1h}
only_if: [idle_subscription_lifetime > 10m + 2 * slack]
machines: {a: {s2: busy}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1, notify: s2, expires_in: 1m}
  - await: {stale: m, within: 1m, rule: TTL-2}
  - advance: {by: idle_subscription_lifetime + slack}
  - drain
  - expect: {that: notices(m) == 0, rule: TTL-2}
