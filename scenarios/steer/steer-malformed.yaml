# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-malformed
about: A `steer` that is not true or false is malformed.
needs: [steer, checks]
covers: [REQ-1]
machines: {a: {s1: busy}}
steps:
  - send: {as: word, to: s1, set: {steer: "true"}}
  - send: {to: s1, set: {steer: 1}}
  - send: {to: s1, set: {steer: 0}}
  - send: {to: s1, set: {steer: []}}
  - expect: {receipt: word, accepted: false, rule: REQ-1}
  - send: {as: absent, to: s1, set: {steer: null}}
  - expect: {receipt: absent, accepted: true, rule: AC-4}
  - tool_call: s1
  - turns: s1
