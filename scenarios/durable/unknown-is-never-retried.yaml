# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: unknown-is-never-retried
about: A message whose offer is answered `unknown` stays unread, is not offered again and holds up no other.
needs: [durable]
covers: [DUR-2]
params: {queue_capacity: 1}
steps:
  - door: {session: s1, answer: unknown, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: unknown, rule: MSG-4}
  - idle: s1
  - advance: {by: local_wake_lifetime + last_retry}
  - expect: {message: m, state: unconfirmed, rule: DUR-2}
  - send: {as: next, to: s1}
  - await: {reached: next, within: 0, rule: DUR-2}
  - read: s1
