# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-probe-on-the-dot
about: Neither a tick, new mail nor a restart brings a probe one millisecond early, and it comes on time.
needs: [carrier]
covers: [OFF-2]
only_if: [offline_ceiling > 4 * (last_retry + slack), queue_capacity >= 2]
machines: {a: {}, b: {s1: idle}}
steps:
  - partition: b
  - send: {as: m1, to: b/s1}
  - await: {carry: m1, outcome: offline, mark: t0, rule: CARRY-1}
  - advance: {to: t0 + last_retry - 1ms}
  - tick: a
  - send: {as: m2, to: b/s1}
  - restart: a
  - expect: {that: carries(m1) + carries(m2) == 1, rule: OFF-2}
  - advance: {by: 1ms}
  - expect: {that: carries(m1) + carries(m2) == 2, rule: OFF-2}
