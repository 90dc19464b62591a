# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-after-filing
about: The receiver stores a message and its id before it says `filed`, even if that answer is lost.
needs: [durable, carrier]
covers: [DUR-1, CARRY-2]
only_if: [filed_id_retention >= 1m + wait(1)]
machines: {a: {}, b: {s1: busy, s2: busy}}
steps:
  - crash: {machine: b, after: file, restart: true}
  - send: {as: m1, to: b/s1}
  - await: {carry: m1, outcome: filed, rule: CARRY-1}
  - crash: {machine: b, after: file, lose_reply: true, restart: true}
  - send: {as: m2, to: b/s2}
  - await: {carry: m2, outcome: filed, rule: WAKE-2}
  - drain
