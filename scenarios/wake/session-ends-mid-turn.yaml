# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: session-ends-mid-turn
about: Mail that waited behind a turn is not dropped when the session ends. It fails, expires and can be read.
needs: [wake, queue]
covers: [WAKE-1, WAKE-4, READ-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - advance: {by: 2 * local_wake_lifetime}
  - end: s1
  - await: {offer: m, outcome: failed, within: 0, rule: WAKE-1}
  - await: {expired: m, rule: WAKE-3}
  - read: s1
  - expect: {message: m, state: read, rule: READ-1}
