# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: restart-keeps-wait
about: A restart neither cuts a retry's wait short nor starts it again.
needs: [wake]
covers: [WAKE-2]
only_if: [local_wake_lifetime > 3 * (wait(2) + slack)]
steps:
  - door: {session: s1, answer: failed, times: 3}
  - send: {as: m, to: s1}
  - await: {offer: m, nth: 2, outcome: failed, mark: t0, rule: WAKE-2}
  - advance: {to: t0 + wait(2) - 1ms}
  - restart: a
  - expect: {that: offers(m) == 2, rule: WAKE-2}
  - await: {offer: m, nth: 3, outcome: failed, within: 1ms, rule: WAKE-2}
  - await: {reached: m, within: wait(3), rule: WAKE-2}
