# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-user-turn
about: A user turn that waits for the composer can be withdrawn, and the next takes its place.
needs: [cancel, user_turn]
covers: [CANCEL-1, CANCEL-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: {draft: true}}}
steps:
  - send: {as: m1, to: s1, kind: user_turn}
  - send: {as: m2, to: s1, kind: user_turn}
  - cancel: {message: m1}
  - expect: {cancel: m1, outcome: cancelled, rule: CANCEL-1}
  - session: {name: s1, draft: false}
  - turns: s1
  - expect: {session: s1, reached: [m2], rule: CANCEL-2}
