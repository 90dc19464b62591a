# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-downgraded-mail
about: A `now` message can be withdrawn if it was downgraded, and not if it was delivered.
needs: [cancel, now]
covers: [CANCEL-1, CANCEL-2]
steps:
  - send: {as: done, to: s1, delivery: now}
  - send: {as: m, to: s1, delivery: now}
  - cancel: {message: done}
  - expect: {cancel: done, outcome: too_late, rule: CANCEL-1}
  - cancel: {message: m}
  - turns: s1
  - expect: {session: s1, reached: [done], rule: CANCEL-2}
