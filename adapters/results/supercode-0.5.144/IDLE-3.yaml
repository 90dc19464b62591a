version: 1
id: supercode-0.5.144-idle-3
needs: [idle_notice]
only_if: [idle_subscription_lifetime >= 2m + wait(4), local_wake_lifetime > 3 * slack]
machines: {a: {s1: idle, me: idle}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1, notify: me}
  - busy: s1
  - idle: s1
