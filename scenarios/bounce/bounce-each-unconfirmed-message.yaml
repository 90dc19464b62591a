# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-each-unconfirmed-message
about: Where one offer holds several messages and is answered `unknown`, each of them bounces.
needs: [bounce, durable, queue]
covers: [BOUNCE-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy, s2: busy}}
steps:
  - door: {session: s1, answer: unknown}
  - send: {as: m1, to: s1, from: s2, bounce: true}
  - send: {as: m2, to: s1, from: s2, bounce: true}
  - turns: s1
  - await: {bounce: m1, undelivered: unconfirmed, within: slack, rule: BOUNCE-1}
  - await: {bounce: m2, undelivered: unconfirmed, within: slack, rule: BOUNCE-1}
  - drain
