# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-while-offline
about: Mail for an offline machine goes stale between two probes, and the next probe takes the mail behind it.
needs: [deadline, carrier]
covers: [TTL-1, TTL-2, OFF-2]
only_if: [queue_capacity >= 2, offline_ceiling > 4 * (last_retry + slack)]
machines: {a: {}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1, expires_in: last_retry + last_retry / 2 + slack}
  - send: {as: behind, to: b/s1, expires_in: 9007199254740991}
  - await: {stale: m, within: 2 * last_retry, rule: TTL-2}
  - drain
  - expect: {session: b/s1, reached: [behind], rule: TTL-1}
