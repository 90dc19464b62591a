# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-in-open-offer
about: A deadline that passes in an open offer counts only if the offer does not get the message through.
needs: [deadline]
covers: [TTL-2]
machines: {a: {s1: idle, s2: idle}}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - door: {session: s2, answer: hold, times: 1}
  - send: {as: through, to: s1, expires_in: 1m}
  - await: {offer: through, rule: MSG-4}
  - send: {as: m, to: s2, expires_in: 1m}
  - advance: {by: 2m}
  - tick: a
  - expect: {message: through, state: waiting, rule: TTL-2}
  - answer: {session: s1}
  - answer: {session: s2, outcome: failed}
  - advance: {by: slack + 1ms}
  - expect: {message: through, state: delivered, rule: TTL-2}
  - expect: {message: m, state: stale, rule: TTL-2}
  - drain
