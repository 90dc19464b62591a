# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-cut-off-offer
about: An offer that outlasts a deadline and is then cut off by a kill leaves stale mail.
needs: [deadline, durable]
covers: [TTL-2]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, expires_in: 1m}
  - advance: {by: 2m}
  - restart: a
  - await: {stale: m, within: 0, rule: TTL-2}
  - drain
