# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-outlasts-broken-turn
about: An aborted turn does not bring a withdrawn message back.
needs: [cancel, queue]
covers: [CANCEL-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - send: {as: kept, to: s1}
  - cancel: {message: m}
  - session: {name: s1, turn_end: aborted}
  - drain
  - expect: {session: s1, reached: [kept], rule: CANCEL-2}
