# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-unconfirmed-mail
about: Mail that may have gone in is withdrawn as `unconfirmed`, and that stays the answer.
needs: [cancel, durable]
covers: [CANCEL-1, CANCEL-2]
only_if: [key_retention >= 1m]
machines: {a: {s1: idle, s2: idle}}
steps:
  - door: {session: s1, answer: unknown, times: 1}
  - send: {as: m1, to: s1}
  - await: {offer: m1, outcome: unknown, rule: MSG-4}
  - cancel: {message: m1}
  - expect: {cancel: m1, outcome: unconfirmed, rule: CANCEL-1}
  - door: {session: s2, answer: hold, times: 1}
  - send: {as: m2, to: s2}
  - await: {offer: m2, rule: MSG-4}
  - cancel: {message: m1}
  - restart: a
  - cancel: {message: m2}
  - expect: {cancel: m2, outcome: unconfirmed, rule: CANCEL-1}
  - cancel: {message: m1}
  - expect: {cancel: m1, outcome: unconfirmed, rule: CANCEL-1}
  - drain
