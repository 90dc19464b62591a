# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: arrival-twice
about: A copy is answered `filed` and dropped, whether the first waits, is being offered, or has been delivered or read.
needs: [carrier]
covers: [CARRY-2, MSG-2]
params: {queue_capacity: 1}
only_if: [filed_id_retention >= 2m]
machines: {a: {}, b: {s1: idle, s2: ended}}
steps:
  - door: {session: b/s1, answer: hold, times: 1}
  - hub: {does: duplicate}
  - send: {as: m1, to: b/s1}
  - await: {offer: m1, rule: CARRY-2}
  - replay: {message: m1}
  - answer: {session: b/s1}
  - idle: b/s1
  - replay: {message: m1}
  - send: {as: m2, to: b/s2}
  - await: {filed: m2, rule: CARRY-1}
  - read: b/s2
  - replay: {message: m2}
  - restart: b
  - replay: {message: m1}
  - replay: {message: m2}
  - drain
  - expect: {that: offers(m1) == 1, rule: CARRY-2}
