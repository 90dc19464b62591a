# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-after-broken-turn
about: A turn that is aborted or fails has ended too, and a tool call has ended nothing.
needs: [idle_notice, queue]
covers: [IDLE-2]
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: idle, s2: idle, me: busy}}
steps:
  - door: {session: s1, silent: true}
  - send: {as: m1, to: s1, notify: me}
  - send: {as: m2, to: s2, notify: me}
  - await: {reached: m1, rule: MSG-4}
  - await: {reached: m2, rule: MSG-4}
  - tool_call: s2
  - session: {name: s1, turn_end: aborted}
  - await: {notice: m1, says: idle, within: 0, rule: IDLE-2}
  - expect: {that: notices(m2) == 0, rule: IDLE-2}
  - session: {name: s2, turn_end: error}
  - await: {notice: m2, says: idle, within: 0, rule: IDLE-2}
  - drain
