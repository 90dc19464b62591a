# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: sender-of-user-turn
about: A user turn names its sender too, here and on another machine.
needs: [sender, user_turn, carrier]
covers: [FROM-1]
machines: {a: {s1: idle, s2: idle}, b: {s1: idle}}
steps:
  - send: {as: here, to: s1, kind: user_turn, from: s2}
  - send: {as: there, to: b/s1, kind: user_turn, from: s2}
  - await: {reached: here, rule: TURN-2}
  - await: {reached: there, rule: TURN-2}
  - drain
