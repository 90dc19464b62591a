# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-sender-has-ended
about: A bounce for a sender that has ended is retried, expires and is read like other mail, and causes no other.
needs: [bounce]
covers: [BOUNCE-1, BOUNCE-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: ended, s2: idle}}
steps:
  - send: {as: m, to: s1, from: s2, bounce: true}
  - end: s2
  - await: {bounce: m, as: told, rule: BOUNCE-1}
  - await: {expired: told, rule: BOUNCE-2}
  - advance: {by: slack + 1ms}
  - restart: a
  - read: s2
  - expect: {session: s2, reached: [told], rule: BOUNCE-2}
