# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-undecided-request
about: A `now` request that ends `unconfirmed` bounces too, by the door's answer or by a kill.
needs: [bounce, durable, now]
covers: [BOUNCE-1]
machines: {a: {s1: idle, s2: busy, s3: idle}}
steps:
  - door: {session: s1, answer: unknown, times: 1}
  - send: {as: m1, to: s1, delivery: now, from: s2, bounce: true}
  - await: {bounce: m1, undelivered: unconfirmed, within: 0, rule: BOUNCE-1}
  - door: {session: s3, answer: hold, times: 1}
  - send: {as: m2, to: s3, delivery: now, from: s2, bounce: true}
  - restart: a
  - await: {bounce: m2, undelivered: unconfirmed, within: 0, rule: BOUNCE-1}
  - drain
