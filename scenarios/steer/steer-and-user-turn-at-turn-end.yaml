# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-and-user-turn-at-turn-end
about: When a turn ends, steer mail and a user turn are offered apart, whichever is older.
needs: [steer, user_turn]
covers: [STEER-2, TURN-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1, steer: true}
  - send: {as: turn, to: s1, kind: user_turn}
  - send: {as: m2, to: s1, steer: true}
  - turns: s1
  - expect: {that: offers(m1) + offers(turn) + offers(m2) == 3, rule: STEER-2}
