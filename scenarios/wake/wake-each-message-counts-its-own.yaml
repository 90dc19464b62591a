# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-each-message-counts-its-own
about: Mail behind a failing message gets its own attempts and lifetime, and a shared failure counts for each.
needs: [wake]
covers: [WAKE-1, WAKE-3, WAKE-4]
params: {wake_attempts: 3, local_wake_lifetime_ms: 10s}
only_if: [queue_capacity >= 3, local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: busy}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - idle: s1
  - advance: {by: wait(1) + 1ms}
  - send: {as: m3, to: s1}
  - advance: {by: 3 * (local_wake_lifetime + (wake_attempts + 1) * (last_retry + slack))}
  - expect: {message: m1, state: expired, rule: WAKE-3}
  - expect: {message: m3, state: expired, rule: WAKE-3}
  - read: s1
