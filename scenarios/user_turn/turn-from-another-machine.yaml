# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-from-another-machine
about: A user turn stays one when carried. It is in order with its caller's mail, and waits for the receiver's composer.
needs: [user_turn, carrier]
covers: [TURN-1, TURN-2, CARRY-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: {draft: true}}, b: {s1: {draft: true}}}
steps:
  - hub: {does: refuse, times: 1}
  - send: {as: t, to: b/s1, kind: user_turn}
  - send: {as: m, to: b/s1}
  - await: {filed: t, rule: CARRY-1}
  - await: {reached: m, rule: TURN-1}
  - turns: b/s1
  - expect: {that: offers(t) == 0, rule: TURN-1}
  - session: {name: b/s1, draft: false}
  - await: {reached: t, rule: TURN-2}
