# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-same-content-after-defaults
about: Spelling out a default, a null or an unknown field does not make a repeat another request.
needs: [keys]
uses: [inbox]
covers: [AC-5]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, key: k}
  - send: {as: spelled, like: m, strict: false, source: external_inbox, importance: normal, kind: message}
  - expect: {receipt: spelled, same_as: m, rule: AC-5}
  - send: {as: here, like: m, set: {machine: a, notify_when_idle: false}}
  - expect: {receipt: here, same_as: m, rule: AC-5}
  - send: {as: nulls, like: m, set: {strict: null, source: null, from: null, trace_id: 7}}
  - expect: {receipt: nulls, same_as: m, rule: AC-5}
