# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-one-of-equal-texts
about: Of three messages with one text, a cancel withdraws only the one that it names.
needs: [cancel, queue]
covers: [CANCEL-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, like: m1}
  - send: {as: m3, like: m1}
  - cancel: {message: m2}
  - turns: s1
  - expect: {session: s1, reached: [m1, m3], rule: CANCEL-2}
