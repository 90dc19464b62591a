# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: session-starts-later
about: A session that appears after the node has started gets its mail.
covers: [MSG-1, MSG-4]
steps:
  - session: {name: s2, state: busy}
  - send: {as: m, to: s2}
  - idle: s2
  - await: {reached: m, rule: MSG-4}
  - expect: {session: s1, reached: [], rule: MSG-1}
