# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-one-short
about: "A millisecond before its deadline a message is ordinary mail: it is offered, or read."
needs: [deadline]
covers: [TTL-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy, s2: ended}}
steps:
  - send: {as: m1, to: s1, expires_in: 1m + slack}
  - send: {as: m2, to: s2, expires_in: 1m + slack}
  - send: {as: past, to: s2, expires_in: 30s}
  - advance: {by: 1m - 1ms}
  - tick: a
  - idle: s1
  - await: {reached: m1, within: 0, rule: TTL-1}
  - advance: {to: m2 + 1m + slack - 1ms}
  - read: s2
  - expect: {message: m2, state: read, rule: TTL-1}
  - advance: {by: 1m}
  - drain
