# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-not-for-read-mail
about: Mail that fails for a while and is then read or delivered does not bounce.
needs: [bounce]
covers: [READ-1]
only_if: [wake_attempts > 3]
machines: {a: {s1: ended, s2: idle, s3: ended}}
steps:
  - send: {as: m1, to: s1, from: s2, bounce: true}
  - send: {as: m2, to: s3, from: s2, bounce: true}
  - await: {offer: m2, nth: 2, outcome: failed, rule: WAKE-2}
  - read: s1
  - idle: s3
  - await: {reached: m2, rule: WAKE-2}
  - end: s3
  - advance: {by: idle_subscription_lifetime + slack + 1ms}
  - expect: {that: bounces(m1) + bounces(m2) + notices(m1) + notices(m2) == 0, rule: BOUNCE-1}
