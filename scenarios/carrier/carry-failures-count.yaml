# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: carry-failures-count
about: A refusal by the hub, an unreachable hub and a refusal by the machine each count, and none paces.
needs: [carrier]
covers: [WAKE-1, WAKE-2, CARRY-2]
only_if: [remote_wake_lifetime > 3 * (wait(2) + slack)]
machines: {a: {}, b: {}}
steps:
  - hub: {does: refuse, times: 1}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: refused, mark: t1, rule: CARRY-1}
  - hub: {does: unreachable, times: 1}
  - advance: {to: t1 + wait(1) - 1ms}
  - tick: a
  - await: {carry: m, nth: 2, outcome: unreachable, within: 1ms, rule: WAKE-2}
  - restart: a
  - await: {carry: m, nth: 3, outcome: refused, within: wait(2), rule: WAKE-2}
  - expect: {message: m, state: waiting, rule: CARRY-1}
  - session: {name: b/s1, state: idle}
  - await: {filed: m, within: wait(3), rule: WAKE-2}
  - await: {reached: m, rule: CARRY-2}
