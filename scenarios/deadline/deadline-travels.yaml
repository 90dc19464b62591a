# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-travels
about: A carry has the time that is left, which the receiver counts on its own clock from its own filing.
needs: [deadline, carrier]
covers: [TTL-1, TTL-2]
only_if: [wake_attempts > 2]
machines: {a: {}, b: {s1: ended}}
clocks: {b: 3h}
steps:
  - hub: {does: refuse, times: 1}
  - network: {latency: 1s}
  - send: {as: m, to: b/s1, expires_in: wait(1) + 2m}
  - await: {filed: m, mark: t0, rule: CARRY-1}
  - advance: {by: 30s}
  - restart: b
  - replay: {message: m}
  - advance: {to: t0 + 2m + slack}
  - expect: {message: m, state: carried, rule: TTL-2}
  - expect: {message: m, on: b, state: stale, rule: TTL-2}
  - replay: {message: m}
  - drain
