# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: door-answers-busy
about: A request whose own offer is answered `busy` is downgraded or rejected as busy, and counts no failure.
needs: [wake, now]
uses: [immediate]
covers: [DOOR-1]
steps:
  - door: {session: s1, answer: busy, times: 2, silent: true}
  - send: {as: urgent, to: s1, delivery: immediate}
  - expect: {receipt: urgent, reason: busy, rule: DOOR-1}
  - idle: s1
  - send: {as: m, to: s1, delivery: now}
  - expect: {receipt: m, reason: downgraded_busy, rule: DOOR-1}
  - advance: {by: slack + 1ms}
  - idle: s1
  - await: {reached: m, within: 0, rule: MSG-4}
  - drain
