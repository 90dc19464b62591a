# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: broken-turns-lose-no-mail
about: Mail that waited behind a turn that was aborted, or failed, arrives at the latest when a later turn completes.
needs: [queue]
covers: [MSG-4]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s2}
  - session: {name: s1, turn_end: aborted}
  - session: {name: s2, turn_end: error}
  - busy: s1
  - busy: s2
  - idle: s1
  - idle: s2
  - await: {reached: m1, within: 0, rule: MSG-4}
  - await: {reached: m2, within: 0, rule: MSG-4}
