# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: remote-limits-at-sender
about: The sender checks the size of outgoing mail, and counts its room for each session of each machine.
needs: [carrier, checks]
uses: [keys]
covers: [REQ-2, AC-5]
params: {queue_capacity: 2, max_text_bytes: 64, key_retention_ms: 1s}
only_if: [queue_capacity <= 2000, offline_ceiling > 1m]
machines: {a: {s1: busy}, b: {s1: idle, s2: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1, key: k}
  - send: {to: b/s1, count: queue_capacity - 1}
  - advance: {by: 2s}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: AC-5}
  - send: {as: sibling, to: b/s2}
  - expect: {receipt: sibling, accepted: true, rule: AC-4}
  - send: {as: namesake, to: s1}
  - expect: {receipt: namesake, accepted: true, rule: AC-4}
  - send: {as: over, to: b/s1}
  - send: {as: large, to: b/s2, text_bytes: max_text_bytes + 1}
  - expect: {receipt: over, reason: queue_full, rule: REQ-2}
  - expect: {receipt: large, reason: too_large, rule: REQ-2}
