# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: restart-keeps-backlog
about: A restart keeps a deep queue and a large text, and one `read` returns it all.
needs: [wake]
covers: [READ-1, MSG-3]
machines: {a: {s1: ended}}
steps:
  - send: {as: large, to: s1, text_bytes: "min(70000, max_text_bytes)", fill: "é\r\n\U0001F600"}
  - send: {to: s1, count: "min(130, queue_capacity - 1)"}
  - restart: a
  - inspect: a
  - read: s1
  - expect: {message: large, state: read, rule: READ-1}
