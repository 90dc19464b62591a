# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-on-stale
about: Mail that goes stale bounces, and the bounce has no deadline of its own.
needs: [bounce, deadline]
covers: [BOUNCE-1, TTL-2]
only_if: [wake_attempts > 6, local_wake_lifetime > 1s + slack]
machines: {a: {s1: ended, s2: busy}}
steps:
  - send: {as: m, to: s1, from: s2, bounce: true, expires_in: 1s}
  - await: {bounce: m, undelivered: stale, as: told, within: 1s, rule: BOUNCE-1}
  - advance: {by: 1m}
  - drain
  - expect: {session: s2, reached: [told], rule: BOUNCE-2}
