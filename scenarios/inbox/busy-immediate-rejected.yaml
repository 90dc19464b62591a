# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: busy-immediate-rejected
about: A busy session rejects `immediate` and strict `now`, and neither turns up after the turn.
needs: [immediate]
uses: [now]
covers: [AC-1, AC-6]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, delivery: immediate}
  - expect: {receipt: m, accepted: false, reason: busy, delivery_effective: none, rule: AC-1}
  - send: {as: strict, to: s1, delivery: now, strict: true}
  - expect: {receipt: strict, accepted: false, reason: busy, delivery_requested: now, rule: AC-1}
  # Neither `strict: false`, nor importance, nor a pause between tool calls softens that.
  - tool_call: s1
  - send: {as: urgent, to: s1, delivery: immediate, strict: false, importance: high}
  - expect: {receipt: urgent, reason: busy, rule: AC-1}
  - turns: s1
  - expect: {session: s1, reached: [], rule: MSG-1}
