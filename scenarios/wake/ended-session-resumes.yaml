# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: ended-session-resumes
about: Mail for an ended session is accepted, offered and retried, and arrives once the session is resumed.
needs: [wake]
covers: [WAKE-1, WAKE-2]
only_if: [wake_attempts > 2]
machines: {a: {s1: ended}}
steps:
  - send: {as: m, to: s1}
  - await: {offer: m, nth: 2, outcome: failed, rule: WAKE-1}
  - idle: s1
  - await: {reached: m, within: wait(2), rule: WAKE-2}
