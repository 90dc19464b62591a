# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-each-its-own
about: Each message goes stale once, at its own time, wherever it stands in its lane.
needs: [deadline, queue]
covers: [TTL-2]
only_if: [queue_capacity >= 5]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: far, to: s1, expires_in: 9007199254740991}
  - send: {as: m1, to: s1, expires_in: 3m}
  - send: {as: m2, to: s1, expires_in: 1m}
  - send: {as: m3, to: s1, expires_in: 1m}
  - send: {as: m4, to: s2, expires_in: 1}
  - send: {as: weeks, to: s1, expires_in: 50 days}
  - await: {stale: m4, within: 1ms, rule: TTL-2}
  - await: {stale: m3, within: 1m, rule: TTL-2}
  - await: {stale: m1, within: 2m, rule: TTL-2}
  - advance: {by: 2 days}
  - turns: s1
  - expect: {session: s1, reached: [far, weeks], rule: TTL-1}
  - drain
