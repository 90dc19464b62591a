# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-runs-from-receipt
about: An undecided request's deadline runs from its receipt, which files it.
needs: [deadline, now, receipts]
covers: [TTL-1, TTL-2]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1, delivery: now, expires_in: 1m}
  - advance: {by: 2m}
  - answer: {session: s1, outcome: busy}
  - advance: {by: 1m - 1ms}
  - tick: a
  - expect: {message: m, state: waiting, rule: TTL-1}
  - await: {stale: m, within: 1ms, rule: TTL-2}
  - drain
