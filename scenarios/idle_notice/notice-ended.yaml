# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-ended
about: "`ended` is said when the receiver ends, and at once if it already has. Resuming it brings no second notice."
needs: [idle_notice]
covers: [IDLE-1, IDLE-2]
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: idle, s2: ended, me: idle}}
steps:
  - send: {as: m1, to: s1, notify: me}
  - await: {reached: m1, rule: MSG-4}
  - end: s1
  - await: {notice: m1, says: ended, within: 0, rule: IDLE-2}
  - send: {as: m2, to: s2, notify: me}
  - await: {notice: m2, says: ended, within: 0, rule: IDLE-2}
  - drain
  - expect: {that: notices(m1) + notices(m2) == 2, rule: IDLE-1}
