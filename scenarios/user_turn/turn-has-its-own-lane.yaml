# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-has-its-own-lane
about: A user turn that waits for a retry holds up no mail, and mail that waits for one holds up no user turn.
needs: [user_turn, queue]
covers: [TURN-2, WAKE-2]
params: {first_retry_ms: 1m}
only_if: [queue_capacity >= 2]
machines: {a: {s1: idle, s2: idle}}
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: t1, to: s1, kind: user_turn}
  - await: {offer: t1, outcome: failed, rule: TURN-2}
  - send: {as: m1, to: s1}
  - advance: {by: slack + 1ms}
  - door: {session: s2, answer: failed, times: 1}
  - send: {as: m2, to: s2}
  - await: {offer: m2, outcome: failed, rule: MSG-4}
  - send: {as: t2, to: s2, kind: user_turn}
  - advance: {by: slack + 1ms}
  - drain
