# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: read-ends-wakes
about: "`read` takes a session's waiting mail once, ends its retries, and leaves other sessions' mail alone."
needs: [wake]
covers: [READ-1, READ-2, MSG-2]
only_if: [queue_capacity >= 3, wake_attempts > 2]
machines: {a: {s1: ended, s2: ended}}
steps:
  - read: s1
  - send: {as: m1, to: s1, importance: low}
  - send: {as: other, to: s2}
  - send: {as: m2, to: s1, importance: high, source: ci}
  - send: {as: m3, to: s1}
  - await: {offer: other, outcome: failed, rule: WAKE-1}
  - read: s1
  - expect: {session: s2, reached: [], rule: MSG-1}
  - read: s1
  - idle: s1
  - idle: s2
  - advance: {by: wait(2) + slack}
  # The waits of what was read do not pass to new mail.
  - send: {as: m4, to: s1}
  - await: {reached: m4, rule: MSG-4}
  - read: s1
  - expect: {message: m1, state: read, rule: READ-1}
