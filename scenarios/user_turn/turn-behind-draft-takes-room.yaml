# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-behind-draft-takes-room
about: User turns that wait for the composer count against the session's capacity.
needs: [user_turn, checks]
covers: [REQ-2]
params: {queue_capacity: 2}
only_if: [queue_capacity <= 2000]
machines: {a: {s1: {state: idle, draft: true}}}
steps:
  - send: {to: s1, kind: user_turn, count: queue_capacity - 1}
  - send: {as: last, to: s1, kind: user_turn}
  - expect: {receipt: last, reason: queued, rule: AC-4}
  - send: {as: turn, to: s1, kind: user_turn}
  - expect: {receipt: turn, reason: queue_full, rule: REQ-2}
  - send: {as: mail, to: s1}
  - expect: {receipt: mail, reason: queue_full, rule: REQ-2}
