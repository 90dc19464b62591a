# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-ends-subscription
about: Stale mail's subscription ends without a notice. A deadline does not pass to a notice, nor end a delivered message's.
needs: [deadline, idle_notice, queue]
covers: [TTL-2, IDLE-2]
params: {idle_subscription_lifetime_ms: 1h}
only_if: [idle_subscription_lifetime > 10m]
machines: {a: {s1: idle, s2: busy}}
steps:
  - send: {as: done, to: s1, notify: s2, expires_in: 1m}
  - await: {reached: done, rule: MSG-4}
  - send: {as: m, to: s1, notify: s2, expires_in: 1m}
  - await: {stale: m, within: 1m, rule: TTL-2}
  - idle: s1
  - await: {notice: done, as: told, within: 0, rule: IDLE-2}
  - advance: {by: idle_subscription_lifetime + slack}
  - drain
  - expect: {that: notices(m) == 0, rule: TTL-2}
  - expect: {session: s2, reached: [told], rule: IDLE-4}
