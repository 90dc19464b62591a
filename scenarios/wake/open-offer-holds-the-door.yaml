# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: open-offer-holds-the-door
about: While an offer is open, neither new mail, news of the session nor a long silence brings a second one.
needs: [wake, queue]
covers: [QUEUE-1, READ-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: idle, s2: idle}}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m1, to: s1}
  - await: {offer: m1, rule: MSG-4}
  - send: {as: m2, to: s1}
  - busy: s1
  - idle: s1
  - send: {as: other, to: s2}
  - await: {reached: other, within: 0, rule: MSG-4}
  - advance: {by: local_wake_lifetime + last_retry}
  - expect: {message: m1, state: waiting, rule: READ-1}
  - answer: {session: s1}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: MSG-4}
