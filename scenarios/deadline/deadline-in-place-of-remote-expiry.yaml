# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-in-place-of-remote-expiry
about: A last refusal of a carry after the deadline makes a message stale, and not expired.
needs: [deadline, carrier]
covers: [TTL-2]
params: {wake_attempts: 2, remote_wake_lifetime_ms: 5s}
only_if: [wake_attempts == 2]
machines: {a: {}, b: {}}
steps:
  - network: {timeout: 2 * (wait(1) + 2 * slack + 1m + remote_wake_lifetime)}
  - send: {as: m, to: b/s1, expires_in: wait(1) + 2 * slack + 1m}
  - await: {carry: m, outcome: refused, rule: CARRY-1}
  - hub: {does: hold, times: 1}
  - advance: {by: wait(1) + 2 * slack + 1m + remote_wake_lifetime}
  - release: b
  - await: {stale: m, within: 0, rule: TTL-2}
  - drain
