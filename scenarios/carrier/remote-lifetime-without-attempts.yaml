# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: remote-lifetime-without-attempts
about: Outgoing mail that is old but short of its attempts waits on, across a restart, until the last of them.
needs: [carrier]
covers: [WAKE-3, WAKE-4]
params: {wake_attempts: 4, remote_wake_lifetime_ms: 1m}
only_if: [wake_attempts > 2]
machines: {a: {}, b: {s1: idle}}
steps:
  - hub: {does: unreachable}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: unreachable, rule: CARRY-1}
  - kill: a
  - advance: {by: remote_wake_lifetime}
  - start: a
  - await: {expired: m, reason: failed, rule: WAKE-3}
  - expect: {that: failures(m) == wake_attempts, rule: WAKE-3}
  - restart: a
  - drain
