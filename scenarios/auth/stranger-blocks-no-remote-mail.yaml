# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: stranger-blocks-no-remote-mail
about: A stranger's mail that is refused again and again does not hold up the owner's, before a restart or after.
needs: [auth, carrier]
covers: [AUTH-1, CARRY-1]
only_if: [queue_capacity >= 2]
machines: {a: {}, b: {s1: idle}}
steps:
  - send: {as: junk, to: b/s1, caller: eve}
  - await: {carry: junk, outcome: refused, rule: AUTH-1}
  - send: {as: m1, to: b/s1}
  - await: {filed: m1, within: 0, rule: CARRY-1}
  - turns: b/s1
  - restart: a
  - send: {as: m2, to: b/s1}
  - await: {filed: m2, within: 0, rule: CARRY-1}
