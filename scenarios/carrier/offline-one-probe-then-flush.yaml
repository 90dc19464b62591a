# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-one-probe-then-flush
about: One probe serves all of an offline machine's mail, and when the machine returns, the rest leaves at once.
needs: [carrier]
covers: [OFF-2, OFF-3]
only_if: [offline_ceiling > 15 * (last_retry + slack), queue_capacity >= 2]
machines: {a: {}, b: {s1: idle, s2: idle, s3: idle}}
steps:
  - power_off: b
  - send: {as: m1, to: b/s1}
  - await: {carry: m1, outcome: offline, mark: t0, rule: CARRY-1}
  - advance: {by: last_retry / 3}
  - send: {as: m2, to: b/s2}
  - advance: {by: last_retry / 3}
  - send: {as: m3, to: b/s3}
  - send: {as: m4, to: b/s1}
  - advance: {to: t0 + 12 * last_retry - 1ms}
  - power_on: b
  - advance: {by: 1ms + last_retry + 5 * slack}
  - expect: {message: m3, state: carried, rule: OFF-3}
  - expect: {message: m4, state: carried, rule: OFF-3}
  # Pacing is over, for new mail too, and a restart does not bring it back.
  - restart: a
  - send: {as: m5, to: b/s2}
  - await: {carry: m5, within: 0, rule: CARRY-1}
