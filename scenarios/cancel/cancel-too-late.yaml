# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-too-late
about: A cancel of mail that has arrived is too late, in its turn and after it, and disturbs nothing.
needs: [cancel, queue]
covers: [CANCEL-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - idle: s1
  - await: {reached: m, rule: MSG-4}
  - send: {as: behind, to: s1}
  - send: {as: in_time, to: s1}
  - cancel: {message: in_time}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: too_late, rule: CANCEL-1}
  - turns: s1
  - cancel: {message: m}
  - expect: {cancel: m, outcome: too_late, rule: CANCEL-1}
  - expect: {session: s1, reached: [m, behind], rule: CANCEL-2}
