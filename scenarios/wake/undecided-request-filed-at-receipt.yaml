# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: undecided-request-filed-at-receipt
about: A downgraded request takes its place in line at its receipt, behind mail that came during its offer.
needs: [wake, now, receipts]
covers: [DOOR-1, QUEUE-2]
only_if: [queue_capacity >= 2]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: first, to: s1, delivery: now}
  - send: {as: second, to: s1}
  - answer: {session: s1, outcome: busy}
  - turns: s1
  - expect: {session: s1, reached: [second, first], rule: QUEUE-2}
