# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-after-unanswered-carry
about: One carry that went unanswered makes a cancel `unconfirmed`, whatever came after it. A refusal does not.
needs: [cancel, carrier]
covers: [CANCEL-1, CANCEL-2]
only_if: [wake_attempts > 3]
machines: {a: {}, b: {s1: idle, s2: idle}}
steps:
  - hub: {does: unreachable, times: 1}
  - send: {as: m, to: b/s1}
  - await: {carry: m, outcome: unreachable, rule: CARRY-1}
  - hub: {does: refuse}
  - await: {carry: m, outcome: refused, rule: WAKE-2}
  - send: {as: refused, to: b/s2}
  - await: {carry: refused, outcome: refused, rule: CARRY-1}
  - restart: a
  - cancel: {message: m}
  - expect: {cancel: m, outcome: unconfirmed, rule: CANCEL-1}
  - cancel: {message: refused}
  - expect: {cancel: refused, outcome: cancelled, rule: CANCEL-1}
  - cancel: {message: m}
  - heal
  - advance: {by: last_retry + slack}
  - inspect: a
