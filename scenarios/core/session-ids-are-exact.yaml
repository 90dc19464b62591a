# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: session-ids-are-exact
about: Sessions whose ids differ only in case, a suffix or punctuation each get their own mail.
covers: [MSG-1]
machines: {a: {s1: idle, S1: busy, s10: busy, "s.é": busy, "s_é": busy}}
steps:
  - send: {as: upper, to: S1}
  - send: {as: longer, to: s10}
  - send: {as: dot, to: "s.é"}
  - send: {as: score, to: "s_é"}
  - send: {as: lower, to: s1}
  - drain
  - expect: {session: s1, reached: [lower], rule: MSG-1}
  - expect: {session: "s_é", reached: [score], rule: MSG-1}
