# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: expired-but-arrived
about: A message whose answers are all lost expires at its sender, though it has arrived, once.
needs: [carrier]
covers: [WAKE-4, CARRY-2, MSG-2]
params: {wake_attempts: 3, remote_wake_lifetime_ms: 1m}
only_if: [remote_wake_lifetime / last_retry <= 1000, filed_id_retention > 2 * (last_retry + slack + 1m)]
machines: {a: {}, b: {s1: idle}}
steps:
  - door: {session: b/s1, turn: 1s}
  - hub: {does: lose_answer}
  - send: {as: m, to: b/s1}
  - await: {reached: m, rule: CARRY-1}
  - await: {expired: m, reason: failed, rule: WAKE-3}
  - expect: {message: m, state: expired, rule: WAKE-4}
