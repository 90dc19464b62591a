# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: retry-undisturbed
about: Other inputs neither hasten a retry nor cancel its timer, and two sessions' retries each keep their time.
needs: [wake]
covers: [WAKE-2]
only_if: [local_wake_lifetime > 3 * (wait(2) + slack), queue_capacity >= 2]
machines: {a: {s1: idle, s2: idle, s3: idle}}
steps:
  - door: {session: s1, answer: failed, times: 3}
  - door: {session: s2, answer: failed, times: 2}
  - send: {as: m1, to: s1}
  - advance: {by: wait(1) / 4}
  - send: {as: m2, to: s2}
  - send: {as: m3, to: s3}
  - idle: s3
  - read: s3
  - advance: {by: wait(1)}
  - send: {to: s1}
  - inspect: a
  - await: {reached: m2, rule: WAKE-2}
  - turns: s1
  - drain
