# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: broken-turns-lose-no-mail
about: Mail that waited behind a broken turn arrives, in order, at the latest when a later turn completes.
needs: [queue]
covers: [MSG-4]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: n, to: s2}
  - session: {name: s1, turn_end: aborted}
  - session: {name: s2, turn_end: error}
  - send: {as: m2, to: s1}
  - busy: s1
  - busy: s2
  - turns: s1
  - turns: s2
  - expect: {session: s1, reached: [m1, m2], rule: MSG-4}
  - expect: {session: s2, reached: [n], rule: MSG-4}
