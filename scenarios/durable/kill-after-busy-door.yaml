# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-after-busy-door
about: An offer that was answered `busy` is over, so a kill after it leaves the message waiting.
needs: [durable, queue]
covers: [DUR-1]
steps:
  - door: {session: s1, answer: busy, times: 1}
  - crash: {after: offer_result, lose_reply: true, restart: true}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: busy, rule: MSG-4}
  - expect: {message: m, state: waiting, rule: DUR-1}
  - idle: s1
  - await: {reached: m, rule: DUR-1}
