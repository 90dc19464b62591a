# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-expired
about: "`expired` comes one lifetime after the filing, not a millisecond sooner, and a restart does not renew it."
needs: [idle_notice]
covers: [IDLE-1, IDLE-2]
machines: {a: {s1: busy, me: idle}}
steps:
  - send: {as: m, to: s1, notify: me}
  - advance: {to: m + idle_subscription_lifetime / 2}
  - restart: a
  - advance: {to: m + idle_subscription_lifetime - 1ms}
  - tick: a
  - expect: {that: notices(m) == 0, rule: IDLE-2}
  - await: {notice: m, says: expired, within: 1ms, rule: IDLE-2}
  - restart: a
  - turns: s1
  - expect: {session: s1, reached: [m], rule: MSG-4}
  - expect: {that: notices(m) == 1, rule: IDLE-1}
