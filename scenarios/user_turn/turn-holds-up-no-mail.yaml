# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-holds-up-no-mail
about: Mail passes a user turn that waits for the composer, and a draft in one session stops no turn in another.
needs: [user_turn]
covers: [TURN-1, TURN-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: {draft: true}, s2: idle}}
steps:
  - send: {as: t, to: s1, kind: user_turn}
  - send: {as: m, to: s1}
  - await: {reached: m, rule: TURN-1}
  - send: {as: other, to: s2, kind: user_turn}
  - await: {reached: other, rule: TURN-2}
  - turns: s1
  - expect: {session: s1, reached: [m], rule: TURN-1}
  - drain
