# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: read-skips-open-offer
about: "`read` leaves a message that is in an open offer, and takes it once that offer has failed."
needs: [wake]
covers: [READ-1]
only_if: [queue_capacity >= 2]
steps:
  - door: {session: s1, answer: hold}
  - send: {as: m1, to: s1}
  - await: {offer: m1, rule: MSG-4}
  - send: {as: m2, to: s1}
  - read: s1
  - expect: {message: m1, state: waiting, rule: READ-1}
  - answer: {session: s1, outcome: failed}
  - read: s1
  - expect: {message: m1, state: read, rule: READ-1}
  - drain
