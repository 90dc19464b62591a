# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-malformed
about: "`expires_in_ms` is a whole number from 1 to 2^53 - 1."
needs: [deadline, checks]
covers: [REQ-1]
machines: {a: {s1: busy}}
steps:
  - send: {as: zero, to: s1, set: {expires_in_ms: 0}}
  - send: {to: s1, set: {expires_in_ms: -1}}
  - send: {to: s1, set: {expires_in_ms: 1.5}}
  - send: {to: s1, set: {expires_in_ms: "60000"}}
  - send: {to: s1, set: {expires_in_ms: true}}
  - send: {as: over, to: s1, set: {expires_in_ms: 9007199254740992}}
  - expect: {receipt: zero, accepted: false, rule: REQ-1}
  - expect: {receipt: over, accepted: false, rule: REQ-1}
  - send: {as: absent, to: s1, set: {expires_in_ms: null}}
  - expect: {receipt: absent, accepted: true, rule: AC-4}
  - advance: {by: 1s}
  - drain
