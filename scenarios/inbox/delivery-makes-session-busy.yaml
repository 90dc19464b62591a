# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: delivery-makes-session-busy
about: The turn that a delivery starts makes the session busy for the next request, with no news needed.
needs: [now]
uses: [immediate]
covers: [AC-1, AC-2, AC-3]
machines: {a: {s1: idle, s2: idle}}
steps:
  - door: {session: s1, silent: true}
  - send: {as: m1, to: s1, delivery: now}
  - send: {as: m2, to: s1, delivery: immediate}
  - expect: {receipt: m2, reason: busy, rule: AC-1}
  - send: {as: m3, to: s1, delivery: now}
  - expect: {receipt: m3, reason: downgraded_busy, rule: AC-2}
  - send: {as: other, to: s2, delivery: immediate}
  - expect: {receipt: other, reason: delivered, rule: AC-3}
  - turns: s1
  - expect: {session: s1, reached: [m1, m3], rule: MSG-4}
