# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: remote-lifetime-one-short
about: A refusal one millisecond short of the remote lifetime does not expire a message that has had its attempts.
needs: [carrier]
covers: [WAKE-2]
params: {wake_attempts: 3}
only_if: [wake_attempts >= 2, wake_attempts * (wait(wake_attempts - 1) + slack) < remote_wake_lifetime]
machines: {a: {}, b: {}}
steps:
  - network: {timeout: 2 * remote_wake_lifetime}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: refused, mark: t0, rule: CARRY-2}
  - await: {carry: m, nth: wake_attempts - 1, outcome: refused, rule: WAKE-2}
  - hub: {does: hold, times: 1}
  - advance: {to: t0 + remote_wake_lifetime - 1ms}
  - release: b
  - session: {name: b/s1, state: idle}
  - await: {reached: m, rule: WAKE-3}
