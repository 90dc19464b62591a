# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-carried-in-from-others
about: On arrival too, only the owner can send a user turn.
needs: [user_turn, carrier, auth]
covers: [AUTH-1]
machines: {b: {s1: {allow: [ci]}}}
steps:
  - file: {as: allowed, to: s1, kind: user_turn, caller: ci}
  - expect: {message: allowed, state: absent, rule: AUTH-1}
  - file: {as: own, to: s1, kind: user_turn}
  - await: {reached: own, rule: TURN-2}
