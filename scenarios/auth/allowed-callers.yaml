# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: allowed-callers
about: Each allowed caller can send, its name arrives with the message, and all callers share one order.
needs: [auth]
covers: [REQ-3, QUEUE-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: {state: busy, owner: ann, allow: [ci, Bob]}}}
steps:
  - send: {as: m1, to: s1, caller: ci}
  - send: {as: m2, to: s1, caller: ann}
  - send: {as: m3, to: s1, caller: Bob, delivery: now}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: MSG-4}
