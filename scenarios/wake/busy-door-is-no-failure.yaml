# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: busy-door-is-no-failure
about: A door that answers `busy` for hours uses up no attempt and starts no wait.
needs: [wake, queue]
covers: [MSG-4]
only_if: [wake_attempts <= 100]
steps:
  - door: {session: s1, answer: busy, times: wake_attempts + 2, silent: true}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: busy, rule: MSG-4}
  - advance: {by: local_wake_lifetime + 3h}
  - turns: s1
  - await: {reached: m, rule: WAKE-1}
