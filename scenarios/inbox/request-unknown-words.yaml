# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-unknown-words
about: An unknown mode, importance or kind is rejected, not read as the nearest or the default.
needs: [checks]
uses: [inbox]
covers: [REQ-1, AC-6]
steps:
  - send: {as: mode, to: s1, set: {delivery: interrupt}}
  - send: {to: s1, set: {delivery: NOW}}
  - send: {to: s1, set: {delivery: "now "}}
  - send: {to: s1, set: {delivery: unknown}}
  - send: {to: s1, set: {delivery: ""}}
  - send: {to: s1, set: {importance: urgent}}
  - send: {to: s1, set: {importance: ""}}
  - send: {to: s1, set: {kind: command}}
  - send: {as: forged, to: s1, set: {kind: notice}}
  - expect: {receipt: mode, accepted: false, rule: REQ-1}
  - expect: {receipt: forged, accepted: false, rule: REQ-1}
