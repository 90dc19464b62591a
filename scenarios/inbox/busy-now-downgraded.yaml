# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: busy-now-downgraded
about: A busy session takes `now` as `after_turn`, and it waits in line like other mail.
needs: [now]
covers: [AC-2, AC-6, QUEUE-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1, delivery: now}
  - expect: {receipt: m1, accepted: true, queued: true, downgraded: true, rule: AC-2}
  - expect: {receipt: m1, reason: downgraded_busy, delivery_effective: after_turn, rule: AC-2}
  - send: {as: m2, to: s1}
  - tool_call: s1
  - send: {as: m3, to: s1, delivery: now, strict: false, importance: high}
  - expect: {receipt: m3, reason: downgraded_busy, rule: AC-2}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: QUEUE-2}
