# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-at-retry
about: A retry that is due on the dot of the deadline is not made.
needs: [deadline]
covers: [TTL-1, TTL-2]
only_if: [wake_attempts > 2, wait(1) > slack]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m, to: s1, expires_in: wait(1)}
  - await: {stale: m, within: wait(1), rule: TTL-2}
  - drain
  - expect: {that: offers(m) == 1, rule: TTL-1}
