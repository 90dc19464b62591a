# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: authorised-on-arrival
about: Mail for another machine is queued for anyone, and judged there by the rights that hold when it arrives.
needs: [auth, carrier]
covers: [AUTH-1, CARRY-2]
only_if: [wake_attempts > 2]
machines: {a: {s1: {owner: ann}}, b: {s1: {owner: bob}}}
steps:
  - send: {as: m, to: b/s1, caller: ci}
  - expect: {receipt: m, reason: queued, rule: AUTH-1}
  - await: {carry: m, outcome: refused, rule: AUTH-1}
  - session: {name: b/s1, allow: [ci]}
  - await: {reached: m, rule: WAKE-2}
  # A copy that comes after the right is withdrawn is known by its id, and so is not refused.
  - session: {name: b/s1, allow: []}
  - replay: {message: m}
  - send: {as: bad_from, to: b/s1, caller: bob, set: {from: s1}}
  - expect: {receipt: bad_from, reason: unauthorized, rule: AUTH-1}
