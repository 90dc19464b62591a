# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: rights-are-per-session
about: A right to one session gives none to another, be it as the target or in `from`.
needs: [auth]
covers: [AUTH-1]
machines: {a: {s1: {owner: ann, allow: [ci]}, s2: {owner: bob}, s3: {owner: bob, allow: [ann]}}}
steps:
  - send: {as: allowed, to: s2, caller: ci}
  - expect: {receipt: allowed, reason: unauthorized, rule: AUTH-1}
  - send: {as: owner, to: s1, caller: bob, set: {from: s2}}
  - expect: {receipt: owner, reason: unauthorized, rule: AUTH-1}
  - send: {as: foreign, to: s1, caller: ann, set: {from: s2}}
  - expect: {receipt: foreign, reason: unauthorized, rule: AUTH-1}
  - send: {as: m, to: s1, caller: ann, set: {from: s3}}
  - await: {reached: m, rule: MSG-4}
