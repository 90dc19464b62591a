# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-not-for-own-cancel
about: Mail that its own caller withdraws does not bounce, then or later.
needs: [bounce, cancel]
covers: [CANCEL-1, CANCEL-2]
params: {wake_attempts: 3, local_wake_lifetime_ms: 5s}
only_if: [wake_attempts > 2]
machines: {a: {s1: ended, s2: idle}}
steps:
  - send: {as: m, to: s1, from: s2, bounce: true}
  - cancel: {message: m}
  - advance: {by: local_wake_lifetime + wake_attempts * (last_retry + slack)}
  - drain
  - expect: {that: bounces(m) == 0, rule: BOUNCE-1}
