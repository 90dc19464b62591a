# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-unconfirmed
about: Mail bounces when its offer is answered `unknown` or cut off by a kill, and a lost reply does not repeat that.
needs: [bounce, durable]
covers: [BOUNCE-1]
machines: {a: {s1: idle, s2: busy, s3: idle}}
steps:
  - door: {session: s1, answer: unknown, times: 1}
  - send: {as: m1, to: s1, from: s2, bounce: true}
  - await: {bounce: m1, undelivered: unconfirmed, within: slack, rule: BOUNCE-1}
  - door: {session: s3, answer: hold, times: 1}
  - send: {as: m2, to: s3, from: s2, bounce: true}
  - await: {offer: m2, rule: MSG-4}
  - crash: {after: init, lose_reply: true, restart: true}
  - restart: a
  - await: {bounce: m2, undelivered: unconfirmed, within: 0, rule: BOUNCE-1}
  - restart: a
  - drain
