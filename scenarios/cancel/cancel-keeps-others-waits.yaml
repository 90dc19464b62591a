# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-keeps-others-waits
about: A cancel of the mail behind a head leaves the head's retry where it was.
needs: [cancel, wake]
covers: [CANCEL-2, WAKE-2]
only_if: [queue_capacity >= 2, wake_attempts > 2]
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1}
  - await: {offer: m, nth: 2, outcome: failed, rule: WAKE-2}
  - send: {as: behind, to: s1}
  - advance: {by: wait(2) / 2}
  - cancel: {message: behind}
  - await: {offer: m, nth: 3, within: wait(2), rule: WAKE-2}
  - drain
