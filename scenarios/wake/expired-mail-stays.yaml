# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: expired-mail-stays
about: An expired message is never offered again, takes no room, and keeps its record through restarts and a `read`.
needs: [wake]
covers: [WAKE-4, READ-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s, queue_capacity: 1}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: ended}}
steps:
  - send: {as: m, to: s1}
  - await: {expired: m, rule: WAKE-3}
  - idle: s1
  - send: {as: fresh, to: s1}
  - await: {reached: fresh, within: 0, rule: MSG-4}
  - turns: s1
  - kill: a
  - advance: {by: 40 days}
  - start: a
  - advance: {by: last_retry + slack}
  - expect: {message: m, state: expired, rule: WAKE-4}
  - read: s1
  - expect: {message: m, state: read, rule: READ-1}
  - restart: a
  - inspect: a
