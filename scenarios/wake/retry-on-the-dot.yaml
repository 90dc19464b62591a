# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: retry-on-the-dot
about: A retry does not come on a tick one millisecond early, and comes on time. A success leaves nothing behind.
needs: [wake]
covers: [WAKE-2]
only_if: [wake_attempts > 2]
steps:
  - door: {session: s1, answer: failed, times: 2}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, mark: t1, rule: MSG-4}
  - advance: {to: t1 + wait(1) - 1ms}
  - tick: a
  - expect: {that: offers(m) == 1, rule: WAKE-2}
  - await: {offer: m, nth: 2, within: 1ms, mark: t2, rule: WAKE-2}
  - advance: {to: t2 + wait(2) - 1ms}
  - tick: a
  - expect: {that: offers(m) == 2, rule: WAKE-2}
  - await: {reached: m, within: 1ms, rule: WAKE-2}
  - idle: s1
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: next, to: s1}
  - await: {offer: next, outcome: failed, within: 0, rule: MSG-4}
  - await: {reached: next, within: wait(1), rule: WAKE-2}
