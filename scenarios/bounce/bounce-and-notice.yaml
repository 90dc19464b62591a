# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-and-notice
about: A bounce settles no subscription, and a notice that came first does not stand in for a bounce.
needs: [bounce]
covers: [BOUNCE-1, BOUNCE-2, IDLE-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s, idle_subscription_lifetime_ms: 1h}
only_if: [local_wake_lifetime / last_retry <= 10000, idle_subscription_lifetime > slack]
machines: {a: {s1: idle, s2: busy, s3: ended}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m1, to: s1, notify: s2, bounce: true}
  - send: {as: m2, to: s3, notify: s2, bounce: true}
  - await: {notice: m2, says: ended, rule: IDLE-2}
  - await: {bounce: m2, rule: BOUNCE-1}
  - await: {bounce: m1, rule: BOUNCE-1}
  - await: {notice: m1, says: expired, rule: BOUNCE-2}
  - drain
