# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-in-shared-offer
about: Every message of an open offer is in flight, not only the first.
needs: [cancel, wake, queue]
covers: [CANCEL-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - send: {as: m3, to: s1}
  - idle: s1
  - await: {offer: m1, rule: MSG-4}
  - cancel: {message: m2}
  - answer: {session: s1, outcome: busy}
  - cancel: {message: m1}
  - expect: {cancel: m1, outcome: cancelled, rule: CANCEL-1}
  - drain
