# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: read-leaves-outgoing-mail
about: "`read` does not take mail that is on its way to a session of the same name on another machine."
needs: [carrier]
covers: [READ-1, CARRY-1]
machines: {a: {s1: idle}, b: {s1: idle}}
steps:
  - hub: {does: refuse, times: 1}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: refused, rule: CARRY-1}
  - read: s1
  - busy: s1
  - expect: {message: m, state: waiting, rule: READ-1}
  - await: {filed: m, within: wait(1), rule: WAKE-2}
