# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: keep-downgraded-mail
about: A restart keeps a downgraded message, and does not repeat one that was delivered at once.
needs: [restart, now]
covers: [KEEP-1, AC-2]
steps:
  - send: {as: m1, to: s1, delivery: now}
  - send: {as: m2, to: s1, delivery: now}
  - restart: a
  - drain
  - expect: {session: s1, reached: [m1, m2], rule: KEEP-1}
