# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-across-restart
about: A restart neither renews a deadline nor says `stale` again, and one that passed meanwhile is kept at the start.
needs: [deadline]
covers: [TTL-1, TTL-2]
only_if: [queue_capacity >= 2, wake_attempts > 6]
machines: {a: {s1: ended}}
steps:
  - send: {as: m1, to: s1, expires_in: 1m}
  - send: {as: m2, to: s1, expires_in: 3m}
  - advance: {by: 30s}
  - restart: a
  - await: {stale: m1, within: 30s, rule: TTL-2}
  - kill: a
  - advance: {to: m2 + 3m}
  - idle: s1
  - start: a
  - await: {stale: m2, within: 0, rule: TTL-2}
  - restart: a
  - drain
  - expect: {session: s1, reached: [], rule: TTL-1}
