version: 1
id: supercode-0.5.144-msg-2
needs: [user_turn]
only_if: [local_wake_lifetime / last_retry <= 10000, queue_capacity >= 2]
machines: {a: {s1: idle}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1}
  - read: s1
  - advance: {by: local_wake_lifetime + last_retry}
