# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-during-offer
about: A message whose offer a kill cuts off is never offered again, holds up nothing, and can be read.
needs: [durable]
covers: [DUR-1, DUR-2, READ-1]
params: {queue_capacity: 1}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, rule: MSG-4}
  - restart: a
  - expect: {message: m, state: unconfirmed, rule: DUR-2}
  - send: {as: next, to: s1}
  - turns: s1
  - await: {reached: next, rule: DUR-2}
  - restart: a
  - advance: {by: last_retry + slack}
  - expect: {that: offers(m) == 1, rule: DUR-2}
  - read: s1
  - expect: {message: m, state: read, rule: READ-1}
