# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-to-itself
about: A session that subscribes to itself gets one notice, and the turn that the notice starts brings no other.
needs: [idle_notice]
covers: [IDLE-1, IDLE-4]
steps:
  - send: {as: m, to: s1, notify: s1}
  - turns: s1
  - await: {notice: m, as: n, rule: IDLE-2}
  - await: {reached: n, rule: IDLE-4}
  - turns: s1
  - expect: {that: notices(m) + notices(n) == 1, rule: IDLE-4}
