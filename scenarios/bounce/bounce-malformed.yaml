# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-malformed
about: "`notify_undelivered` is true or false, and true needs `from`."
needs: [bounce, checks]
covers: [REQ-1]
machines: {a: {s1: busy, s2: idle}}
steps:
  - send: {as: nobody, to: s1, set: {notify_undelivered: true}}
  - expect: {receipt: nobody, accepted: false, rule: REQ-1}
  - send: {to: s1, from: s2, bounce: true, set: {notify_undelivered: "true"}}
  - send: {to: s1, from: s2, bounce: true, set: {notify_undelivered: 1}}
  - send: {to: s1, from: s9, bounce: true}
  - send: {as: plain, to: s1, bounce: false}
  - expect: {receipt: plain, accepted: true, rule: AC-4}
  - drain
