# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-on-the-dot
about: A turn that ends on the dot of a deadline does not get that message, and does get the one behind it.
needs: [deadline, queue]
covers: [TTL-1, TTL-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, expires_in: 1m}
  - send: {as: behind, to: s1}
  - rush
  - advance: {to: m + 1m}
  - idle: s1
  - await: {stale: m, within: 0, rule: TTL-2}
  - await: {reached: behind, within: 0, rule: TTL-2}
  - expect: {message: m, state: stale, rule: TTL-2}
  - drain
