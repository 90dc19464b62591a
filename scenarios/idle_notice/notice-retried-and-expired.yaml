# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-retried-and-expired
about: A notice for an ended subscriber is retried, expires and can be read, and causes no notice itself.
needs: [idle_notice]
covers: [IDLE-4, WAKE-3]
params: {wake_attempts: 3, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: idle, me: ended}}
steps:
  - send: {as: m, to: s1, notify: me}
  - turns: s1
  - await: {notice: m, as: n, rule: IDLE-2}
  - await: {expired: n, reason: failed, rule: IDLE-4}
  - read: me
  - expect: {that: notices(n) == 0, rule: IDLE-4}
