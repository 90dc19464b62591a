# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-meets-draft-at-door
about: A door that answers `draft` counts no failure, and the node takes its word until it hears otherwise.
needs: [user_turn, queue]
covers: [TURN-1, TURN-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 1m}
only_if: [queue_capacity >= 2]
steps:
  - door: {session: s1, answer: draft, times: 2, silent: true}
  - send: {as: t, to: s1, kind: user_turn}
  - await: {offer: t, outcome: draft, rule: TURN-2}
  - advance: {by: local_wake_lifetime + last_retry}
  - session: {name: s1, draft: false}
  - await: {offer: t, nth: 2, outcome: draft, within: 0, rule: TURN-2}
  - send: {as: m, to: s1}
  - await: {reached: m, within: 0, rule: TURN-1}
  - session: {name: s1, state: idle, draft: false}
  - await: {reached: t, within: 0, rule: TURN-2}
