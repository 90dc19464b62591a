# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-answer-lost
about: A withdrawal is stored before it is said.
needs: [cancel, durable]
covers: [CANCEL-1, CANCEL-2, DUR-1]
only_if: [key_retention >= 1m]
machines: {a: {s1: ended}}
steps:
  - send: {as: m, to: s1}
  - crash: {after: cancel, lose_reply: true, restart: true}
  - cancel: {message: m}
  - inspect: a
  - drain
  - cancel: {message: m}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
