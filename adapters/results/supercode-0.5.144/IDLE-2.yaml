version: 1
id: supercode-0.5.144-idle-2
needs: [idle_notice, carrier]
only_if: [remote_wake_lifetime / last_retry <= 1000]
machines: {a: {me: idle}}
steps:
  - send: {as: m, to: nowhere/s1, notify: me}
  - await: {expired: m, reason: failed, rule: WAKE-3}
