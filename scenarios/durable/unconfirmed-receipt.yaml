# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: unconfirmed-receipt
about: A request whose own offer is answered `unknown` is accepted as unconfirmed, and so is its repeat.
needs: [durable, keys]
uses: [now, immediate]
covers: [DUR-2, AC-5]
steps:
  - door: {session: s1, answer: unknown, times: 2}
  - send: {as: m, to: s1, delivery: immediate, key: k}
  - expect: {receipt: m, accepted: true, reason: unconfirmed, delivery_effective: immediate, rule: DUR-2}
  - idle: s1
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, reason: unconfirmed, rule: DUR-2}
  - send: {as: soon, to: s1, delivery: now}
  - expect: {receipt: soon, reason: unconfirmed, queued: false, rule: DUR-2}
  - drain
