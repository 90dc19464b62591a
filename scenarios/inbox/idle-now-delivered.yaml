# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: idle-now-delivered
about: An idle session gets `now`, strict `now` and `immediate` at once, and each only once.
needs: [now]
uses: [immediate]
covers: [AC-3, AC-6, MSG-1]
steps:
  - send: {as: m1, to: s1, delivery: now}
  - expect: {receipt: m1, reason: delivered, queued: false, delivery_effective: immediate, rule: AC-3}
  - idle: s1
  - send: {as: m2, to: s1, delivery: now, strict: true}
  - expect: {receipt: m2, reason: delivered, delivery_requested: now, rule: AC-3}
  - idle: s1
  - send: {as: m3, to: s1, delivery: immediate, importance: low}
  - expect: {receipt: m3, reason: delivered, downgraded: false, rule: AC-3}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: MSG-1}
