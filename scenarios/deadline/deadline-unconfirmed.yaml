# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-unconfirmed
about: Unconfirmed mail goes stale too, and `stale` is stored before it is said.
needs: [deadline, durable]
covers: [TTL-1, TTL-2]
steps:
  - door: {session: s1, answer: unknown, times: 1}
  - send: {as: m, to: s1, expires_in: 1m}
  - await: {offer: m, outcome: unknown, rule: MSG-4}
  - advance: {to: m + 1m - 1ms}
  - crash: {after: tick, lose_reply: true, restart: true}
  - await: {stale: m, within: slack + 1ms, rule: TTL-2}
  - step_clock: {by: -1h}
  - drain
