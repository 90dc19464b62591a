# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: carry-waits-are-per-session
about: Neither a carry for another session nor news of a local namesake cuts a refused message's wait short.
needs: [carrier]
covers: [WAKE-2, CARRY-1]
params: {first_retry_ms: 1m}
machines: {a: {s1: busy}, b: {s1: idle, s2: idle}}
steps:
  - hub: {does: refuse, times: 1}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: refused, mark: t0, rule: CARRY-1}
  - send: {to: b/s2}
  - send: {to: s1}
  - idle: s1
  - advance: {to: t0 + wait(1) - 1ms}
  - expect: {that: carries(m) == 1, rule: WAKE-2}
  - await: {reached: m, rule: WAKE-2}
