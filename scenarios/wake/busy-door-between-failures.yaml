# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: busy-door-between-failures
about: A `busy` answer or a turn between failures neither adds to their count nor resets it.
needs: [wake, queue]
covers: [WAKE-1, WAKE-3]
params: {wake_attempts: 4, local_wake_lifetime_ms: 10s}
only_if: [wake_attempts > 2, local_wake_lifetime / last_retry <= 10000]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1}
  - await: {offer: m, nth: 2, outcome: failed, rule: WAKE-2}
  - door: {session: s1, answer: busy}
  - await: {offer: m, outcome: busy, rule: WAKE-2}
  - advance: {by: local_wake_lifetime}
  - door: {session: s1, answer: failed}
  - idle: s1
  - await: {expired: m, rule: WAKE-3}
  - expect: {that: failures(m) == wake_attempts, rule: WAKE-3}
