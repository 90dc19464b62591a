# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-in-open-offer
about: A cancel in an open offer changes nothing, whichever way the offer ends. The caller can ask again.
needs: [cancel, wake]
covers: [CANCEL-1, CANCEL-2]
only_if: [wake_attempts > 2, queue_capacity >= 2]
machines: {a: {s1: idle, s2: idle}}
steps:
  - door: {session: s1, answer: hold, times: 2}
  - send: {as: m, to: s1}
  - await: {offer: m, rule: MSG-4}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: in_flight, rule: CANCEL-1}
  - answer: {session: s1, outcome: failed}
  - await: {offer: m, nth: 2, rule: CANCEL-1}
  - answer: {session: s1, outcome: failed}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - door: {session: s2, answer: hold, times: 1}
  - send: {as: through, to: s2}
  - await: {offer: through, rule: MSG-4}
  - send: {as: behind, to: s2}
  - cancel: {message: behind}
  - cancel: {message: through}
  - answer: {session: s2}
  - cancel: {message: through}
  - expect: {cancel: through, outcome: too_late, rule: CANCEL-1}
  - drain
