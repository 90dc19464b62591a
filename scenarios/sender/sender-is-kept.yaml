# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: sender-is-kept
about: "`from` outlasts a retry, a restart and the sender's end, and is there in a `read`."
needs: [sender, wake]
covers: [FROM-1]
only_if: [queue_capacity >= 2, wake_attempts > 2]
machines: {a: {s1: idle, s2: idle, s3: ended}}
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m1, to: s1, delivery: now, from: s2}
  - send: {as: m2, to: s3, from: s2}
  - send: {to: s3}
  - end: s2
  - read: s3
  - send: {as: m3, to: s3, from: s2}
  - restart: a
  - read: s3
  - await: {reached: m1, rule: WAKE-2}
