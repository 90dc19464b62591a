# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-not-for-turn-before
about: The end of a turn that the message only waited behind brings no notice, even across a restart.
needs: [idle_notice, queue]
covers: [IDLE-2]
only_if: [idle_subscription_lifetime >= 2m, queue_capacity >= 2]
machines: {a: {s1: busy, me: idle}}
steps:
  - send: {to: s1}
  - send: {as: m, to: s1, notify: me}
  - restart: a
  - idle: s1
  - advance: {by: slack + 1ms}
  - expect: {that: notices(m) == 0, rule: IDLE-3}
  - turns: s1
  - await: {notice: m, says: idle, within: 0, rule: IDLE-2}
