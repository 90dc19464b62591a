# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-each-stale-message
about: Two messages of one sender that go stale at one instant get a bounce each.
needs: [bounce, deadline]
covers: [BOUNCE-1, BOUNCE-2]
only_if: [queue_capacity >= 2, wake_attempts > 6]
machines: {a: {s1: ended, s2: idle}}
steps:
  - send: {as: m1, to: s1, from: s2, bounce: true, expires_in: 1s}
  - send: {as: m2, like: m1}
  - await: {bounce: m1, within: 1s, rule: BOUNCE-2}
  - await: {bounce: m2, within: 0, rule: BOUNCE-2}
  - drain
