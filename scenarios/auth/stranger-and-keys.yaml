# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: stranger-and-keys
about: A stranger can neither learn of the owner's key nor use one up.
needs: [auth]
covers: [AUTH-1, AC-5]
machines: {a: {s1: busy}}
steps:
  - send: {as: squat, to: s1, caller: eve, key: k}
  - send: {as: m, like: squat, caller: ops}
  - expect: {receipt: m, accepted: true, idempotency_status: new, rule: AUTH-1}
  - send: {as: guess, like: squat}
  - expect: {receipt: guess, reason: unauthorized, idempotency_status: new, rule: AUTH-1}
  - send: {like: squat, importance: high}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: AC-5}
