# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: read-frees-the-lane
about: Once a failed message is read, new mail takes its room and does not inherit its wait.
needs: [wake]
covers: [READ-1, MSG-4]
params: {queue_capacity: 1, first_retry_ms: 1m}
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m1, to: s1}
  - await: {offer: m1, outcome: failed, rule: MSG-4}
  - read: s1
  - send: {as: m2, to: s1}
  - await: {reached: m2, within: 0, rule: MSG-4}
  - restart: a
  - turns: s1
  - read: s1
