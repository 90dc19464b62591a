# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-alone-and-in-order
about: User turns go one to an offer, with no other mail. With `queue` they wait for the turn, in order.
needs: [user_turn]
covers: [TURN-2]
only_if: [queue_capacity >= 4]
machines: {a: {s1: {state: busy, draft: true}}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: t1, to: s1, kind: user_turn}
  - send: {as: t2, to: s1, kind: user_turn}
  - send: {as: m2, to: s1}
  - session: {name: s1, draft: false}
  - advance: {by: slack + 1ms}
  - restart: a
  - turns: s1
  - expect: {that: offers(t1) + offers(t2) + offers(m1) + offers(m2) == 4, rule: TURN-2}
