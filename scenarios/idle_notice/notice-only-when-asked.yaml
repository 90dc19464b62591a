# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-only-when-asked
about: A rejected or repeated request yields no notice, nor does `from` alone. A delivered `now` yields one.
needs: [idle_notice, keys, now, immediate]
uses: [inbox]
covers: [IDLE-1, REQ-1]
params: {idle_subscription_lifetime_ms: 10m}
only_if: [idle_subscription_lifetime >= 2m, key_retention >= 2m]
machines: {a: {s1: idle, me: idle}}
steps:
  - send: {as: nameless, to: s1, set: {notify_when_idle: true}}
  - expect: {receipt: nameless, accepted: false, rule: REQ-1}
  - door: {session: s1, answer: failed, times: 1}
  - send: {to: s1, delivery: immediate, notify: me}
  - send: {as: m, to: s1, delivery: now, key: k, notify: me}
  - send: {like: m}
  - send: {like: m, set: {notify_when_idle: false}}
  - send: {to: s1, delivery: immediate, notify: me}
  - send: {as: silent, to: s1, set: {from: me}}
  - turns: s1
  - await: {notice: m, says: idle, rule: IDLE-2}
  - send: {like: m}
  - busy: s1
  - drain
  - advance: {by: idle_subscription_lifetime}
  - expect: {that: notices(m) + notices(silent) == 1, rule: IDLE-1}
