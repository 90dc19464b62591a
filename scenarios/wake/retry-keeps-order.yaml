# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: retry-keeps-order
about: A message that failed is not overtaken, and when its retry falls in a turn, it waits for the turn's end.
needs: [wake, queue]
covers: [QUEUE-1, QUEUE-2]
only_if: [queue_capacity >= 2]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m1, to: s1}
  - await: {offer: m1, outcome: failed, rule: MSG-4}
  - send: {as: m2, to: s1}
  - advance: {by: wait(1) / 2}
  - busy: s1
  - advance: {by: 2 * wait(1) + slack}
  - expect: {session: s1, reached: [], rule: QUEUE-1}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: MSG-4}
