# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-not-an-object
about: A request that is not an object gets a whole receipt that rejects it, and the node goes on.
needs: [inbox]
covers: [REQ-1, AC-6, WIRE-1]
steps:
  - send: {as: nothing, raw: null}
  - send: {raw: 7}
  - send: {raw: true}
  - send: {raw: '{"session_id": "s1", "text": "x", "delivery": "now"}'}
  - send: {raw: [s1, x, now]}
  - send: {raw: [{session_id: s1, text: x, delivery: now}]}
  - expect: {receipt: nothing, accepted: false, rule: REQ-1}
  - send: {as: m, to: s1}
  - await: {reached: m, rule: MSG-4}
