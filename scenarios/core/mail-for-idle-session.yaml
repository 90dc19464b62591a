# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: mail-for-idle-session
about: A message for an idle session is accepted and reaches it.
covers: [WIRE-1, MSG-1, MSG-3, MSG-4]
steps:
  - send: {as: m, to: s1}
  - expect: {receipt: m, accepted: true, rule: MSG-4}
  - await: {reached: m, within: 0, rule: MSG-4}
