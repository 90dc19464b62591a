# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-is-no-failure
about: An outage adds nothing to a message's failures and takes nothing from them.
needs: [carrier]
covers: [OFF-1, WAKE-3]
params: {wake_attempts: 3, remote_wake_lifetime_ms: 10m}
only_if:
  - wake_attempts > 2
  - remote_wake_lifetime / last_retry <= 1000
  - offline_ceiling > remote_wake_lifetime + (wake_attempts + 2) * (last_retry + slack)
machines: {a: {}, b: {}}
steps:
  - send: {as: m, to: b/nobody}
  - await: {carry: m, outcome: refused, rule: CARRY-2}
  - power_off: b
  - advance: {by: remote_wake_lifetime + wake_attempts * (last_retry + slack)}
  - expect: {message: m, state: waiting, rule: OFF-1}
  - power_on: b
  - await: {expired: m, reason: failed, rule: WAKE-3}
  - expect: {that: failures(m) == wake_attempts, rule: OFF-1}
