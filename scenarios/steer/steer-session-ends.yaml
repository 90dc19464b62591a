# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-session-ends
about: Steer mail for a session that ends is retried, expires and is read like other mail.
needs: [steer, wake]
covers: [STEER-2, WAKE-3, READ-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000, queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, steer: true}
  - end: s1
  - await: {expired: m, rule: STEER-2}
  - busy: s1
  - tool_call: s1
  - send: {as: plain, to: s1}
  - send: {as: fresh, to: s1, steer: true}
  - read: s1
  - tool_call: s1
  - expect: {session: s1, reached: [m, plain, fresh], rule: READ-1}
