# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: callers-compared-exactly
about: A lookalike of an allowed name is a stranger, and so is one who claims a name in the request.
needs: [auth]
covers: [AUTH-1]
machines: {a: {s1: {owner: ann, allow: [deploy]}}}
steps:
  - send: {to: s1, caller: Ann}
  - send: {to: s1, caller: "ann "}
  - send: {to: s1, caller: anna}
  - send: {to: s1, caller: DEPLOY}
  - send: {to: s1, caller: dep}
  - send: {to: s1, caller: "*"}
  - send: {as: claim, to: s1, caller: eve, source: ann, set: {caller: ann, owner: ann}}
  - expect: {receipt: claim, reason: unauthorized, rule: AUTH-1}
