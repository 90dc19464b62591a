# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: door-fails
about: A request whose own offer fails is rejected, or queued with that as its first counted failure.
needs: [wake, now]
uses: [immediate]
covers: [DOOR-1, WAKE-2, WAKE-3]
params: {wake_attempts: 3, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: strict, to: s1, delivery: now, strict: true}
  - expect: {receipt: strict, reason: unavailable, rule: DOOR-1}
  - send: {as: m, to: s1, delivery: now}
  - expect: {receipt: m, reason: downgraded_unavailable, rule: DOOR-1}
  - await: {expired: m, rule: WAKE-3}
  - read: s1
