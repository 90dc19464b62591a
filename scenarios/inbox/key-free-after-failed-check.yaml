# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-free-after-failed-check
about: A malformed request, an unknown session and a full queue leave the key free for a mended request.
needs: [keys, checks]
covers: [KEY-2]
params: {queue_capacity: 1}
only_if: [queue_capacity <= 2000]
machines: {a: {s1: busy}}
steps:
  - send: {to: s1, key: k1, omit: [text]}
  - send: {as: mended, to: s1, key: k1}
  - expect: {receipt: mended, accepted: true, idempotency_status: new, rule: KEY-2}
  - send: {as: early, to: s2, key: k2}
  - session: {name: s2, state: busy}
  - send: {as: known, like: early}
  - expect: {receipt: known, accepted: true, rule: KEY-2}
  - send: {to: s1, count: queue_capacity - 1}
  - send: {as: full, to: s1, key: k3}
  - expect: {receipt: full, reason: queue_full, rule: REQ-2}
  - turns: s1
  - send: {as: roomy, like: full}
  - expect: {receipt: roomy, accepted: true, idempotency_status: new, rule: KEY-2}
