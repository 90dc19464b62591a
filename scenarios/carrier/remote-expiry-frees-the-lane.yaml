# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: remote-expiry-frees-the-lane
about: When the head of a lane expires, the mail behind it is carried at once, with attempts of its own.
needs: [carrier, queue]
covers: [WAKE-3, QUEUE-2]
params: {wake_attempts: 3, remote_wake_lifetime_ms: 5s}
only_if: [queue_capacity >= 2, remote_wake_lifetime / last_retry <= 1000]
machines: {a: {}, b: {s1: idle}}
steps:
  - hub: {does: refuse}
  - send: {as: m1, to: b/s1}
  - send: {as: m2, to: b/s1}
  - await: {expired: m1, rule: WAKE-3}
  - await: {carry: m2, nth: 1, outcome: refused, within: 0, rule: CARRY-1}
  - hub: {does: relay}
  - await: {reached: m2, rule: WAKE-2}
