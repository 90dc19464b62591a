# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: immediate-leaves-waiting-mail
about: A rejected message never arrives, and the mail around it does.
needs: [immediate]
covers: [AC-1, AC-4]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: urgent, to: s1, delivery: immediate}
  - expect: {receipt: urgent, reason: busy, rule: AC-1}
  - send: {as: m2, to: s1}
  - turns: s1
  - busy: s1
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: AC-1}
