# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-missing-fields
about: A required field that is absent, null or empty makes a request malformed. `delivery` has no default.
needs: [checks]
uses: [inbox]
covers: [REQ-1, AC-6]
steps:
  - send: {raw: {}}
  - send: {to: s1, omit: [session_id]}
  - send: {to: s1, omit: [text], delivery: now, key: k}
  - send: {as: no_mode, to: s1, omit: [delivery]}
  - send: {to: s1, set: {session_id: null}}
  - send: {to: s1, set: {text: null}}
  - send: {to: s1, set: {delivery: null}}
  - send: {to: s1, set: {session_id: ""}}
  - send: {to: s1, set: {text: ""}}
  - send: {to: s1, set: {source: ""}}
  - send: {to: s1, set: {machine: ""}}
  - send: {to: s1, set: {from: ""}}
  - expect: {receipt: no_mode, accepted: false, rule: REQ-1}
  - expect: {receipt: no_mode, delivery_requested: unknown, rule: AC-6}
