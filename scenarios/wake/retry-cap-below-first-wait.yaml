# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: retry-cap-below-first-wait
about: The cap holds for the first wait too.
needs: [wake]
covers: [WAKE-2]
params: {first_retry_ms: 10s, last_retry_ms: 3s}
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - await: {reached: m, within: wait(1), rule: WAKE-2}
