# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: sessions-are-independent
about: A busy session holds up no other, and the end of one session's turn moves only its own mail.
covers: [MSG-1, MSG-4]
machines: {a: {s1: busy, s2: idle, s3: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s2}
  - send: {as: m3, to: s3}
  - await: {reached: m2, rule: MSG-4}
  - idle: s3
  - await: {reached: m3, rule: MSG-4}
  - idle: s2
  - idle: s1
  - await: {reached: m1, rule: MSG-4}
