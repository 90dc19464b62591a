# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-in-open-carry
about: A deadline that passes in an open carry counts only if the carry is not answered `filed`.
needs: [deadline, carrier]
covers: [TTL-2]
machines: {a: {}, b: {s1: idle, s2: idle}}
steps:
  - network: {timeout: 5m}
  - hub: {does: hold_answer, times: 1}
  - send: {as: through, to: b/s1, expires_in: 1m}
  - await: {carry: through, rule: CARRY-1}
  - hub: {does: lose, times: 1}
  - send: {as: m, to: b/s2, expires_in: 1m}
  - advance: {by: 2m}
  - release: b
  - expect: {message: through, state: carried, rule: TTL-2}
  - await: {stale: m, within: 3m + slack, rule: TTL-2}
  - drain
