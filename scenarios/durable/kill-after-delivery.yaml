# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-after-delivery
about: A kill right after the door says `ok`, or after a `read`, brings no second copy.
needs: [durable]
covers: [MSG-2]
machines: {a: {s1: idle, s2: ended}}
steps:
  - crash: {after: offer_result, lose_reply: true, restart: true}
  - send: {as: m1, to: s1}
  - await: {reached: m1, rule: MSG-4}
  - turns: s1
  - expect: {message: m1, state: delivered, rule: DUR-1}
  - send: {as: m2, to: s2}
  - crash: {after: read, restart: true}
  - read: s2
  - drain
