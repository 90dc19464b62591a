# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-after-step-back
about: A step back puts off a deadline that is still ahead, by exactly that much.
needs: [deadline]
covers: [TTL-1, TTL-2]
machines: {a: {s1: ended, s2: ended}}
steps:
  - send: {as: m1, to: s1, expires_in: 1m}
  - send: {as: m2, to: s2, expires_in: 1m}
  - advance: {by: 30s}
  - step_clock: {by: -2m}
  - advance: {to: m1 + 3m - 1ms}
  - read: s1
  - expect: {message: m1, state: read, rule: TTL-1}
  - await: {stale: m2, within: 1ms, rule: TTL-2}
