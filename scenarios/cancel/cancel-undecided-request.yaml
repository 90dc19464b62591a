# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-undecided-request
about: An undecided request is in flight, and can be withdrawn once it is queued.
needs: [cancel, wake, now]
covers: [CANCEL-1]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: in_flight, rule: CANCEL-1}
  - answer: {session: s1, outcome: busy}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - drain
