# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-read-on-the-dot
about: A `read` on the dot of a deadline does not return that message.
needs: [deadline]
covers: [TTL-1, TTL-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: ended}}
steps:
  - send: {as: m, to: s1, expires_in: 1m}
  - send: {as: later, to: s1, expires_in: 1m + 1ms}
  - rush
  - advance: {to: m + 1m}
  - read: s1
  - await: {stale: m, within: 0, rule: TTL-2}
  - advance: {by: slack + 2ms}
  - read: s1
