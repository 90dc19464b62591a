# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-across-kills
about: A kill loses no subscription and repeats no notice, and an unconfirmed message's subscription is settled too.
needs: [idle_notice, durable]
covers: [IDLE-1, DUR-1, DUR-2]
params: {idle_subscription_lifetime_ms: 10m}
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: idle, s2: idle, me: busy}}
steps:
  - crash: {after: offer_result, lose_reply: true, restart: true}
  - send: {as: m1, to: s1, notify: me}
  - await: {reached: m1, rule: MSG-4}
  - crash: {after: session, lose_reply: true, restart: true}
  - idle: s1
  - await: {notice: m1, says: idle, rule: IDLE-2}
  - door: {session: s2, answer: unknown, times: 1}
  - send: {as: m2, to: s2, notify: me}
  - turns: s2
  - await: {notice: m2, rule: IDLE-2}
  - drain
  - expect: {that: notices(m1) + notices(m2) == 2, rule: IDLE-1}
