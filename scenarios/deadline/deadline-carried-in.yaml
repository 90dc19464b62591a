# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-carried-in
about: Mail that is carried in goes stale on the dot of its own deadline, on a clock that is behind.
needs: [deadline, carrier]
covers: [TTL-1, TTL-2]
machines: {a: {s1: ended, s2: ended}}
clocks: {a: -3h}
steps:
  - file: {as: m1, to: s1, expires_in: 1m}
  - file: {as: m2, to: s2, expires_in: 1m}
  - advance: {by: 1m - 1ms}
  - read: s1
  - expect: {message: m1, state: read, rule: TTL-1}
  - await: {stale: m2, within: 1ms, rule: TTL-2}
  - drain
