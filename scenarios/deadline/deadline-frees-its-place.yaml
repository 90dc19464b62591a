# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-frees-its-place
about: Stale mail frees its place in a full queue, once.
needs: [deadline, queue]
uses: [checks]
covers: [TTL-2]
params: {queue_capacity: 2}
only_if: [queue_capacity <= 100]
machines: {a: {s1: busy}}
steps:
  - send: {to: s1, count: queue_capacity - 1}
  - send: {as: m, to: s1, expires_in: 1m}
  - await: {stale: m, within: 1m, rule: TTL-2}
  - send: {as: roomy, to: s1}
  - expect: {receipt: roomy, accepted: true, rule: TTL-2}
  - send: {to: s1}
  - drain
