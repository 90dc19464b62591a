# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-read-of-mail-set-aside
about: A `read` on the dot of a deadline returns neither unconfirmed nor expired mail.
needs: [deadline, durable]
covers: [TTL-1, TTL-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: idle, s2: ended}}
steps:
  - door: {session: s1, answer: unknown, times: 1}
  - send: {as: m1, to: s1, expires_in: 1m}
  - await: {offer: m1, outcome: unknown, rule: MSG-4}
  - rush
  - advance: {to: m1 + 1m}
  - read: s1
  - await: {stale: m1, within: 0, rule: TTL-2}
  - send: {as: m2, to: s2, expires_in: 2 * (local_wake_lifetime + (wake_attempts + 2) * (last_retry + slack))}
  - await: {expired: m2, rule: WAKE-3}
  - rush
  - advance: {to: m2 + 2 * (local_wake_lifetime + (wake_attempts + 2) * (last_retry + slack))}
  - read: s2
  - await: {stale: m2, within: 0, rule: TTL-2}
