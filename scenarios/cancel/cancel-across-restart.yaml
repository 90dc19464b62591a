# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-across-restart
about: A restart keeps a withdrawal and its answer, and mail that it kept can be withdrawn.
needs: [cancel, restart]
covers: [CANCEL-1, CANCEL-2, KEEP-1]
only_if: [queue_capacity >= 4, key_retention >= 1m]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - send: {as: m3, to: s1}
  - send: {as: m4, to: s1}
  - cancel: {message: m1}
  - restart: a
  - cancel: {message: m1}
  - expect: {cancel: m1, outcome: cancelled, rule: KEEP-1}
  - cancel: {message: m4}
  - restart: a
  - drain
  - expect: {that: offers(m1) == 0, rule: KEEP-1}
