# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-of-user-turn
about: A user turn that expires bounces, and the bounce does not wait for the sender's composer.
needs: [bounce, user_turn]
covers: [BOUNCE-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: ended, s2: {draft: true}}}
steps:
  - send: {as: m, to: s1, kind: user_turn, from: s2, bounce: true}
  - await: {bounce: m, as: told, rule: BOUNCE-1}
  - await: {reached: told, within: 0, rule: BOUNCE-2}
