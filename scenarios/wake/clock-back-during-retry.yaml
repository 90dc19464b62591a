# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: clock-back-during-retry
about: When the clock steps back, a retry is put off by no more than the longest wait, even across a restart.
needs: [wake]
covers: [CLOCK-1]
only_if: [wake_attempts > 2]
steps:
  - door: {session: s1, answer: failed, times: 2}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - step_clock: {machine: a, by: -1h - 2 * last_retry}
  - await: {offer: m, nth: 2, outcome: failed, within: last_retry, rule: CLOCK-1}
  - kill: a
  - step_clock: {machine: a, by: -1h - 2 * last_retry}
  - start: a
  - await: {reached: m, within: last_retry, rule: CLOCK-1}
