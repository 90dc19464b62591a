# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-during-retry
about: A kill during a later offer leaves unconfirmed just what that offer held, and other waits run on.
needs: [durable]
covers: [DUR-1, DUR-2]
only_if: [queue_capacity >= 3, local_wake_lifetime > 3 * (wait(2) + slack)]
machines: {a: {s1: ended, s2: ended}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - send: {as: other, to: s2}
  - await: {offer: other, outcome: failed, rule: WAKE-1}
  - door: {session: s1, answer: hold, times: 1}
  - idle: s1
  - advance: {by: wait(1) + slack}
  - send: {as: m3, to: s1}
  - restart: a
  - drain
