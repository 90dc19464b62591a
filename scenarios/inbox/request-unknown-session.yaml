# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-unknown-session
about: Mail for an unknown session, or from one, is rejected and does not wait for the session to appear.
needs: [checks]
uses: [inbox]
covers: [REQ-2]
steps:
  - send: {as: m, to: s2}
  - send: {to: s2, delivery: now}
  - send: {to: S1, delivery: immediate}
  - send: {to: "s1 "}
  - send: {as: bad_from, to: s1, set: {from: s2}}
  - expect: {receipt: m, reason: unknown_session, rule: REQ-2}
  - expect: {receipt: bad_from, reason: unknown_session, rule: REQ-2}
  - session: {name: s2, state: idle}
  - turns: s2
  - expect: {session: s2, reached: [], rule: MSG-1}
