# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-wrong-types
about: No field is coerced to its type, be the wrong value true or false to a lenient language.
needs: [checks]
uses: [inbox]
covers: [REQ-1, AC-6]
machines: {a: {s1: idle, "1": idle}}
steps:
  - send: {to: s1, set: {session_id: 1}}
  - send: {to: s1, set: {session_id: [s1]}}
  - send: {to: s1, set: {text: 7}}
  - send: {to: s1, set: {text: {body: x}}}
  - send: {to: s1, set: {delivery: [now]}}
  - send: {to: s1, set: {delivery: {now: null}}}
  - send: {to: s1, delivery: now, set: {strict: "true"}}
  - send: {to: s1, set: {strict: 0}}
  - send: {as: number, to: s1, set: {idempotency_key: 7}}
  - send: {to: s1, set: {source: false}}
  - send: {to: s1, set: {importance: 1}}
  - send: {to: s1, set: {kind: []}}
  - send: {to: s1, set: {machine: 0}}
  - send: {to: s1, set: {notify_when_idle: 0}}
  - send: {to: s1, set: {from: 1}}
  - expect: {receipt: number, accepted: false, rule: REQ-1}
  - expect: {receipt: number, idempotency_status: none, rule: AC-6}
