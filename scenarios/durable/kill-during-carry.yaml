# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-during-carry
about: A carry that a kill cuts off counts no failure and is made again at the start. The session gets one copy.
needs: [durable, carrier]
covers: [DUR-1, CARRY-2]
only_if: [filed_id_retention >= 1m]
machines: {a: {}, b: {s1: idle}}
steps:
  - hub: {does: lose_answer, times: 1}
  - send: {as: m, to: b/s1}
  - await: {filed: m, rule: CARRY-1}
  - hub: {does: refuse, times: 1}
  - restart: a
  - await: {carry: m, nth: 2, outcome: refused, within: 0, rule: DUR-1}
  - crash: {machine: a, after: carry_result, lose_reply: true, restart: true}
  - await: {carry: m, nth: 3, outcome: filed, within: wait(1), rule: WAKE-2}
  - drain
