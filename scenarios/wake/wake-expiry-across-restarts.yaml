# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-expiry-across-restarts
about: Restarts keep the count of failures and the time of the first, and time spent down expires nothing.
needs: [wake]
covers: [WAKE-3, WAKE-4]
params: {wake_attempts: 4}
only_if: [wake_attempts > 2]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - kill: a
  - advance: {by: local_wake_lifetime + last_retry}
  - start: a
  - await: {offer: m, nth: 2, outcome: failed, within: 0, rule: WAKE-2}
  - restart: a
  - await: {expired: m, rule: WAKE-3}
  - expect: {that: failures(m) == wake_attempts, rule: WAKE-3}
  - restart: a
  - expect: {message: m, state: expired, rule: WAKE-4}
