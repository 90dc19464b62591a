# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-not-for-local-namesake
about: A local session's turn and end settle no subscription to a session of the same name on another machine.
needs: [idle_notice, carrier]
covers: [IDLE-2]
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: idle, me: idle}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1, notify: me}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - busy: a/s1
  - idle: a/s1
  - end: a/s1
  - advance: {by: slack + 1ms}
  - expect: {that: notices(m) == 0, rule: IDLE-2}
  - drain
