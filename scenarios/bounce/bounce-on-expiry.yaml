# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-on-expiry
about: Mail that expires bounces once, to the session that asked. Mail that arrives, or did not ask, does not.
needs: [bounce]
uses: [inbox]
covers: [BOUNCE-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s, idle_subscription_lifetime_ms: 1s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: ended, s2: idle, s3: idle, s4: ended}}
steps:
  - send: {as: done, to: s3, from: s2, bounce: true}
  - send: {as: silent, to: s4, from: s2, bounce: false}
  - send: {as: m, to: s1, from: s2, bounce: true}
  - await: {expired: m, rule: WAKE-3}
  - await: {bounce: m, undelivered: failed, as: told, within: 0, rule: BOUNCE-1}
  - await: {reached: told, within: 0, rule: BOUNCE-2}
  - await: {expired: silent, rule: WAKE-3}
  - restart: a
  - drain
  - expect: {that: bounces(m) + bounces(done) + bounces(silent) == 1, rule: BOUNCE-1}
