# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-after-read
about: A `read` in a turn makes that the message's turn. After a `read` while idle, a notice may wait for its lifetime.
needs: [idle_notice, queue]
covers: [IDLE-2, READ-1]
params: {idle_subscription_lifetime_ms: 10m}
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: busy, s2: idle, me: idle}}
steps:
  - send: {as: m1, to: s1, notify: me}
  - read: s1
  - idle: s1
  - await: {notice: m1, says: idle, within: 0, rule: IDLE-2}
  - door: {session: s2, answer: failed}
  - send: {as: m2, to: s2, notify: me}
  - read: s2
  - idle: s2
  - advance: {by: slack + 1ms}
  - busy: s2
  - idle: s2
  - await: {notice: m2, rule: IDLE-2}
  - read: me
