# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-many-failures
about: The wait stays at its cap past the 32nd and the 64th failure, where a doubling overflows.
needs: [wake]
covers: [WAKE-2, WAKE-3]
params: {wake_attempts: 70}
only_if: [wake_attempts >= 33, wake_attempts <= 10000, local_wake_lifetime / last_retry <= 10000]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1}
  - await: {expired: m, rule: WAKE-3}
