# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-with-keys
about: "`expires_in_ms` is part of a keyed request's content. A repeat neither renews a deadline nor revives stale mail."
needs: [deadline, keys]
covers: [TTL-2, AC-5, KEY-1]
only_if: [key_retention >= 5m, queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, key: k, expires_in: 1m}
  - advance: {by: 30s}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: AC-5}
  - send: {as: changed, like: m, expires_in: 30s}
  - await: {stale: m, within: 30s, rule: TTL-2}
  - send: {as: late, like: m}
  - expect: {receipt: late, same_as: m, rule: AC-5}
  - expect: {receipt: changed, reason: idempotency_conflict, rule: KEY-1}
  - drain
