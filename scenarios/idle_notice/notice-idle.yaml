# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-idle
about: One notice comes when the turn that the message started is over, and no other after later turns or restarts.
needs: [idle_notice]
covers: [IDLE-1, IDLE-2, IDLE-4]
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: idle, me: idle}}
steps:
  - send: {as: m, to: s1, notify: me}
  - await: {reached: m, rule: MSG-4}
  - advance: {by: slack + 1s}
  - expect: {that: notices(m) == 0, rule: IDLE-2}
  - idle: s1
  - await: {notice: m, says: idle, as: n, within: 0, rule: IDLE-2}
  - await: {reached: n, within: 0, rule: IDLE-4}
  - idle: me
  - busy: s1
  - idle: s1
  - restart: a
  - busy: s1
  - idle: s1
  - end: s1
  - advance: {to: m + idle_subscription_lifetime + slack + 1ms}
  - expect: {that: notices(m) == 1, rule: IDLE-1}
