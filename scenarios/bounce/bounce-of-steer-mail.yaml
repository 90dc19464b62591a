# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-of-steer-mail
about: Steer mail whose offers keep failing bounces, and the bounce steers nothing.
needs: [bounce, steer]
covers: [BOUNCE-1, STEER-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: busy, s2: busy}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1, steer: true, from: s2, bounce: true}
  - tool_call: s1
  - advance: {by: local_wake_lifetime + last_retry}
  - tool_call: s1
  - advance: {by: slack + 1ms}
  - end: s1
  - await: {bounce: m, as: told, rule: BOUNCE-1}
  - tool_call: s2
  - expect: {that: offers(told) == 0, rule: STEER-1}
  - drain
