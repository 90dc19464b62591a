version: 1
id: supercode-0.5.144-idle-4
needs: [idle_notice]
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: idle, me: ended}}
steps:
  - send: {as: m, to: s1, notify: me}
  - idle: s1
