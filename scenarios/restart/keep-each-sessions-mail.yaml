# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: keep-each-sessions-mail
about: A kill right on a receipt loses the mail of no session, and changes no text.
needs: [restart]
covers: [KEEP-1, MSG-3]
only_if: [max_text_bytes >= 100]
machines: {a: {s1: busy, s2: busy, s3: busy}}
steps:
  - send: {as: m1, to: s1, text: "one caf\u00e9\r\n\U0001F600\u2028\\n\tend"}
  - send: {as: m2, to: s2, text_bytes: "min(70000, max_text_bytes)"}
  - crash: {after: inject, restart: true}
  - send: {as: m3, to: s3}
  - advance: {by: slack + 1ms}
  - drain
  - expect: {that: offers(m1) + offers(m2) + offers(m3) == 3, rule: KEEP-1}
