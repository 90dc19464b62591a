# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-behind-the-head
about: An offer that begins with a sound head does not go on with a message whose deadline has just come.
needs: [deadline, queue]
covers: [TTL-1, TTL-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: head, to: s1}
  - send: {as: m, to: s1, expires_in: 1m}
  - send: {as: last, to: s1}
  - rush
  - advance: {to: m + 1m}
  - idle: s1
  - await: {stale: m, within: 0, rule: TTL-2}
  - turns: s1
  - expect: {session: s1, reached: [head, last], rule: TTL-1}
