# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-check-order
about: A request that fails two checks gets the reason of the earlier one.
needs: [checks]
uses: [inbox]
covers: [REQ-2]
params: {max_text_bytes: 64}
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, key: k}
  - send: {as: invalid, to: nobody, text_bytes: max_text_bytes + 1, set: {importance: 7}}
  - send: {as: large, to: nobody, text_bytes: max_text_bytes + 1}
  - send: {as: large_key, like: m, text_bytes: max_text_bytes + 1}
  - send: {as: from_key, like: m, set: {from: nobody}}
  - send: {as: key_busy, like: m, delivery: immediate}
  - expect: {receipt: invalid, reason: invalid_request, rule: REQ-2}
  - expect: {receipt: large, reason: too_large, rule: REQ-2}
  - expect: {receipt: large_key, reason: too_large, rule: REQ-2}
  - expect: {receipt: from_key, reason: unknown_session, rule: REQ-2}
