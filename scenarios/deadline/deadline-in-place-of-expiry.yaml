# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-in-place-of-expiry
about: A last failure after the deadline makes a message stale, and not expired.
needs: [deadline]
covers: [TTL-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [wake_attempts == 2]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m, to: s1, expires_in: wait(1) + 2 * slack + 1m}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - door: {session: s1, answer: hold, times: 1}
  - advance: {by: wait(1) + 2 * slack + 1m + local_wake_lifetime}
  - answer: {session: s1, outcome: failed}
  - await: {stale: m, within: 0, rule: TTL-2}
  - drain
