# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-only-from-owner
about: An allowed caller can send mail, but only the owner a user turn.
needs: [user_turn, auth]
covers: [AUTH-1, REQ-3]
machines: {a: {s1: {allow: [ci]}}}
steps:
  - send: {as: allowed, to: s1, kind: user_turn, caller: ci}
  - expect: {receipt: allowed, reason: unauthorized, rule: AUTH-1}
  - send: {to: s1, kind: user_turn, caller: ci, delivery: now}
  - send: {as: own, to: s1, kind: user_turn, delivery: now}
  - expect: {receipt: own, reason: delivered, rule: AC-3}
