# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-frees-the-lane
about: The mail behind a withdrawn head is due at once, and does not inherit its wait.
needs: [cancel, wake]
covers: [CANCEL-2]
params: {first_retry_ms: 1m}
only_if: [queue_capacity >= 2, wake_attempts > 2]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - send: {as: behind, to: s1}
  - cancel: {message: m}
  - await: {reached: behind, within: 0, rule: CANCEL-2}
  - idle: s1
  - advance: {by: wait(2) + slack}
  - expect: {message: m, state: withdrawn, rule: CANCEL-2}
  - read: s1
