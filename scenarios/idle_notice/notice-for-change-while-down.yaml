# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-for-change-while-down
about: What happened while the node was down is announced at its start, be it a turn's end or a session's.
needs: [idle_notice]
covers: [IDLE-2]
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: idle, s2: idle, me: idle}}
steps:
  - send: {as: m1, to: s1, notify: me}
  - send: {as: m2, to: s2, notify: me}
  - await: {reached: m1, rule: MSG-4}
  - await: {reached: m2, rule: MSG-4}
  - kill: a
  - idle: s1
  - end: s2
  - start: a
  - await: {notice: m1, says: idle, within: 0, rule: IDLE-2}
  - await: {notice: m2, says: ended, within: 0, rule: IDLE-2}
  - drain
