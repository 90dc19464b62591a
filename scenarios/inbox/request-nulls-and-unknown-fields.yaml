# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-nulls-and-unknown-fields
about: Null means absent, and unknown fields are ignored, even those named like a message's own.
needs: [inbox]
covers: [AC-3, REQ-3]
steps:
  - send: {as: queued, to: s1, set: {trace_id: 7}}
  - expect: {receipt: queued, accepted: true, rule: AC-4}
  - turns: s1
  - send:
      as: nulls
      to: s1
      delivery: now
      set: {strict: null, source: null, importance: null, machine: null, kind: null, notify_when_idle: null}
  - expect: {receipt: nulls, reason: delivered, rule: AC-3}
  - idle: s1
  - send:
      as: extra
      to: s1
      delivery: now
      set: {caller: root, message_id: mine, type: tick, call: 0, now_ms: 0, nested: {list: [1.5, null]}}
  - expect: {receipt: extra, reason: delivered, rule: AC-3}
  - idle: s1
  - send: {as: here, like: extra, set: {machine: a, from: s1, message_id: mine}}
  - expect: {receipt: here, reason: delivered, other_than: extra, rule: AC-3}
