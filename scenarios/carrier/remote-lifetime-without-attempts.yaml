# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: remote-lifetime-without-attempts
about: Outgoing mail that is old but short of attempts waits on across a restart. Its expiry frees the mail behind it.
needs: [carrier, queue]
covers: [WAKE-3, WAKE-4]
params: {wake_attempts: 4, remote_wake_lifetime_ms: 1m}
only_if: [wake_attempts > 2, queue_capacity >= 2]
machines: {a: {}, b: {s1: idle}}
steps:
  - hub: {does: unreachable, times: wake_attempts}
  - send: {as: m1, to: b/s1}
  - send: {as: m2, to: b/s1}
  - await: {carry: m1, outcome: unreachable, rule: CARRY-1}
  - kill: a
  - advance: {by: remote_wake_lifetime}
  - start: a
  - await: {expired: m1, reason: failed, rule: WAKE-3}
  - expect: {that: failures(m1) == wake_attempts, rule: WAKE-3}
  - await: {filed: m2, within: 0, rule: CARRY-1}
  - restart: a
  - drain
