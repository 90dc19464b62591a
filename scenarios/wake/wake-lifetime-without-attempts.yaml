# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-lifetime-without-attempts
about: An old message does not expire one failure short of its attempts, and does on the last.
needs: [wake]
covers: [WAKE-3, WAKE-4]
params: {wake_attempts: 5, local_wake_lifetime_ms: 1s}
only_if: [wake_attempts >= 3]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - door: {session: s1, answer: hold, times: 1}
  - await: {offer: m, nth: 2, rule: WAKE-2}
  - advance: {by: local_wake_lifetime}
  - door: {session: s1, answer: failed}
  - answer: {session: s1, outcome: failed}
  - await: {offer: m, nth: wake_attempts - 1, outcome: failed, rule: WAKE-3}
  - expect: {message: m, state: waiting, rule: WAKE-3}
  - await: {expired: m, rule: WAKE-3}
  - expect: {that: failures(m) == wake_attempts, rule: WAKE-3}
