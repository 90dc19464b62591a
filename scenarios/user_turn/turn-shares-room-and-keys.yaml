# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-shares-room-and-keys
about: User turns and other mail share a session's capacity and its keys.
needs: [user_turn, checks]
uses: [keys]
covers: [REQ-2, KEY-1]
params: {queue_capacity: 2}
only_if: [queue_capacity <= 2000]
machines: {a: {s1: busy}}
steps:
  - send: {as: t, to: s1, kind: user_turn, key: k}
  - send: {as: changed, like: t, kind: message}
  - send: {to: s1, count: queue_capacity - 1}
  - send: {as: mail, to: s1}
  - send: {as: turn, to: s1, kind: user_turn}
  - expect: {receipt: changed, reason: idempotency_conflict, rule: KEY-1}
  - expect: {receipt: mail, reason: queue_full, rule: REQ-2}
  - expect: {receipt: turn, reason: queue_full, rule: REQ-2}
