# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: read-order
about: "`read` keeps the order filed across expiry, a step back of the clock, a restart and more than ten messages."
needs: [wake, queue]
covers: [READ-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [queue_capacity >= 11, local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: ended}}
steps:
  - send: {as: old, to: s1}
  - await: {expired: old, rule: WAKE-3}
  - busy: s1
  - send: {as: m1, to: s1, count: 5}
  - step_clock: {machine: a, by: -1h}
  - send: {as: m2, to: s1, count: 5}
  - restart: a
  - send: {as: m3, to: s1, importance: high}
  - read: s1
  - expect: {session: s1, reached: [old, m1, m2, m3], rule: READ-2}
