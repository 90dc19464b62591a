# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-follows-the-clock
about: A step of the clock brings a deadline on or puts it off, and no step brings stale mail back.
needs: [deadline, queue]
covers: [TTL-1, TTL-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1, expires_in: 1h}
  - send: {as: m2, to: s1, expires_in: 2h}
  - send: {as: m3, to: s1, expires_in: 4h}
  - step_clock: {by: 1h}
  - await: {stale: m1, within: 0, rule: TTL-2}
  - step_clock: {by: -3h}
  - restart: a
  - advance: {by: 3h + 30m}
  - expect: {message: m2, state: waiting, rule: TTL-1}
  - await: {stale: m2, within: 30m, rule: TTL-2}
  - step_clock: {by: -5h}
  - drain
  - expect: {session: s1, reached: [m3], rule: TTL-2}
