# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-during-two-offers
about: A kill that cuts off offers to two sessions leaves the messages of both unconfirmed.
needs: [durable, queue]
covers: [DUR-2]
machines: {a: {s1: idle, s2: idle}}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - door: {session: s2, answer: hold, times: 1}
  - send: {as: m1, to: s1}
  - await: {offer: m1, rule: MSG-4}
  - send: {as: m2, to: s2}
  - await: {offer: m2, rule: MSG-4}
  - restart: a
  - idle: s1
  - idle: s2
  - advance: {by: last_retry + slack}
  - expect: {that: offers(m1) + offers(m2) == 2, rule: DUR-2}
  - expect: {message: m1, state: unconfirmed, rule: DUR-2}
  - expect: {message: m2, state: unconfirmed, rule: DUR-2}
