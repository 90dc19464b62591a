# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-in-retry-wait
about: A deadline that falls in a retry wait is kept to, and the mail behind does not inherit the wait.
needs: [deadline]
covers: [TTL-1, TTL-2]
params: {first_retry_ms: 1m}
only_if: [wait(1) > 4 * slack + 4ms, queue_capacity >= 2, wake_attempts > 2]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m, to: s1, expires_in: wait(1) / 2}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - send: {as: behind, to: s1}
  - await: {stale: m, within: wait(1) / 2, optional: true}
  - await: {reached: behind, within: 0, rule: TTL-2}
  - idle: s1
  - advance: {by: wait(1)}
  - drain
