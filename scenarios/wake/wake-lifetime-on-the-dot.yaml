# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: wake-lifetime-on-the-dot
about: The failure that makes up the attempts, exactly one lifetime after the first, expires the message.
needs: [wake]
covers: [WAKE-3, WAKE-4]
params: {wake_attempts: 3}
only_if: [wake_attempts >= 2, wake_attempts * (wait(wake_attempts - 1) + slack) < local_wake_lifetime]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, mark: t0, rule: MSG-4}
  - await: {offer: m, nth: wake_attempts - 1, outcome: failed, rule: WAKE-2}
  - door: {session: s1, answer: hold, times: 1}
  - advance: {to: t0 + local_wake_lifetime}
  - answer: {session: s1, outcome: failed}
  - await: {expired: m, reason: failed, within: 0, rule: WAKE-3}
