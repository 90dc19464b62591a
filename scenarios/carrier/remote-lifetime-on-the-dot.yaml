# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: remote-lifetime-on-the-dot
about: The refusal that makes up the attempts, exactly one remote lifetime after the first, expires the message.
needs: [carrier]
covers: [WAKE-3, WAKE-4]
params: {wake_attempts: 3}
only_if: [wake_attempts >= 2, wake_attempts * (wait(wake_attempts - 1) + slack) < remote_wake_lifetime]
machines: {a: {}, b: {}}
steps:
  - network: {timeout: 2 * remote_wake_lifetime}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: refused, mark: t0, rule: CARRY-2}
  - await: {carry: m, nth: wake_attempts - 1, outcome: refused, rule: WAKE-2}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + remote_wake_lifetime}
  - release: b
  - await: {expired: m, reason: failed, within: 0, rule: WAKE-3}
