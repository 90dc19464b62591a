# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-during-probe
about: A probe that a kill cuts off keeps the machine paced, so a node that keeps crashing does not keep probing.
needs: [durable, carrier]
covers: [DUR-1, OFF-2]
only_if: [offline_ceiling > 4 * (last_retry + slack)]
machines: {a: {}, b: {s1: idle}}
steps:
  - hub: {does: offline, times: 1}
  - crash: {machine: a, after: carry_result, lose_reply: true, restart: true}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - hub: {does: lose, times: 1}
  - await: {carry: m, nth: 2, mark: t0, rule: OFF-2}
  - restart: a
  - advance: {to: t0 + last_retry - 1ms}
  - tick: a
  - expect: {that: carries(m) == 2, rule: OFF-2}
  - await: {filed: m, within: 1ms, rule: OFF-2}
