# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-unconfirmed
about: A user turn whose offer a kill cuts off is not typed twice, and no longer waits, so `read` takes it.
needs: [user_turn, durable]
covers: [DUR-2, READ-1]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: t, to: s1, kind: user_turn}
  - await: {offer: t, rule: TURN-2}
  - restart: a
  - turns: s1
  - expect: {message: t, state: unconfirmed, rule: DUR-2}
  - read: s1
  - expect: {message: t, state: read, rule: READ-1}
