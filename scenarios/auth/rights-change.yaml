# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: rights-change
about: A grant and a revocation act at once, on repeats too, and mail already filed stays.
needs: [auth]
covers: [AUTH-1]
machines: {a: {s1: busy}}
steps:
  - send: {as: early, to: s1, caller: ci}
  - session: {name: s1, allow: [ci]}
  - send: {as: m, to: s1, caller: ci, key: k}
  - expect: {receipt: m, accepted: true, rule: AC-4}
  - session: {name: s1, allow: []}
  - send: {as: late, to: s1, caller: ci}
  - expect: {receipt: late, accepted: false, rule: AUTH-1}
  - send: {as: again, like: m}
  - expect: {receipt: again, reason: unauthorized, idempotency_status: new, rule: AUTH-1}
  - send: {like: m, importance: high}
  - turns: s1
  - expect: {session: s1, reached: [m], rule: AUTH-1}
