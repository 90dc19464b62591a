# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-behind-draft
about: A user turn waits for the composer only until its deadline.
needs: [deadline, user_turn]
covers: [TTL-1, TTL-2]
machines: {a: {s1: {draft: true}}}
steps:
  - send: {as: m, to: s1, kind: user_turn, expires_in: 1m}
  - await: {stale: m, within: 1m, rule: TTL-2}
  - session: {name: s1, draft: false}
  - drain
