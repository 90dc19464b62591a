# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: now-passes-waiting-mail
about: "`now` goes to an idle session at once and alone, past mail that waits for a retry."
needs: [wake, now]
covers: [AC-3]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: old, to: s1}
  - await: {offer: old, outcome: failed, rule: MSG-4}
  - send: {as: m, to: s1, delivery: now}
  - expect: {receipt: m, reason: delivered, rule: AC-3}
  - idle: s1
  - await: {reached: old, rule: WAKE-2}
  - expect: {session: s1, reached: [m, old], rule: AC-3}
