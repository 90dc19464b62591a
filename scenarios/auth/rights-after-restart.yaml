# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: rights-after-restart
about: Rights that changed while the node was down hold from its start, and keys keep their callers.
needs: [auth, wake]
covers: [AUTH-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: {state: busy, allow: [ci]}}}
steps:
  - send: {as: m1, to: s1, caller: ci, key: k}
  - kill: a
  - session: {name: s1, allow: [bob]}
  - start: a
  - send: {as: revoked, like: m1}
  - expect: {receipt: revoked, reason: unauthorized, rule: AUTH-1}
  - send: {as: m2, like: m1, caller: bob}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: MSG-4}
