# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: stranger-check-order
about: A stranger's request is checked for form, size and session first, and its key stays free.
needs: [auth]
covers: [REQ-2, KEY-2]
params: {max_text_bytes: 64}
steps:
  - send: {to: s1, caller: eve, omit: [text]}
  - send: {as: large, to: s1, caller: eve, text_bytes: max_text_bytes + 1}
  - send: {as: bad_from, to: s1, caller: eve, set: {from: nobody}}
  - send: {as: m, to: s1, caller: eve, key: k}
  - session: {name: s1, allow: [eve]}
  - send: {as: retry, like: m}
  - expect: {receipt: large, reason: too_large, rule: REQ-2}
  - expect: {receipt: bad_from, reason: unknown_session, rule: REQ-2}
  - expect: {receipt: retry, accepted: true, rule: KEY-2}
