# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: clock-forward
about: A step forward brings one retry, not one for each wait skipped, and expires nothing by itself.
needs: [wake]
covers: [WAKE-2]
only_if: [wake_attempts > 2]
steps:
  - door: {session: s1, answer: failed, times: 2}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - step_clock: {machine: a, by: local_wake_lifetime + last_retry + 1 day}
  - await: {offer: m, nth: 2, outcome: failed, within: 0, rule: WAKE-2}
  - await: {reached: m, within: wait(2), rule: WAKE-3}
