# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: door-answers-unknown
about: After `unknown` no message of the offer is offered again or expires, and the session counts as busy.
needs: [durable, queue]
covers: [DUR-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - door: {session: s1, answer: unknown, times: 1, silent: true}
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - idle: s1
  - await: {offer: m1, outcome: unknown, rule: MSG-4}
  - send: {as: m3, to: s1}
  - advance: {by: local_wake_lifetime + last_retry}
  - turns: s1
  - await: {reached: m3, rule: DUR-2}
  - restart: a
  - expect: {message: m1, state: unconfirmed, rule: DUR-2}
  - read: s1
