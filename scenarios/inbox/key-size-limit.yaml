# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-size-limit
about: A key has 1 to 255 bytes, not characters.
needs: [checks, keys]
covers: [REQ-1]
steps:
  - send: {as: empty, to: s1, set: {idempotency_key: ""}}
  - expect: {receipt: empty, accepted: false, rule: REQ-1}
  - send: {as: over, to: s1, key: k, key_bytes: 256}
  - expect: {receipt: over, accepted: false, rule: REQ-1}
  - send: {as: wide, to: s1, key: k, key_bytes: 257, fill: é}
  - expect: {receipt: wide, accepted: false, rule: REQ-1}
  - send: {as: longest, to: s1, key: z, key_bytes: 255, fill: é}
  - expect: {receipt: longest, accepted: true, rule: AC-4}
