# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-meets-busy-door
about: A message that a busy door turns back after its deadline goes stale at once.
needs: [deadline, queue]
covers: [TTL-2]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, expires_in: 1m}
  - advance: {by: 1m}
  - answer: {session: s1, outcome: busy}
  - await: {stale: m, within: 0, rule: TTL-2}
  - drain
