# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-not-for-busy-door
about: The turn that made a door answer `busy` is not the message's own.
needs: [idle_notice, queue]
covers: [IDLE-2, IDLE-3]
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: idle, me: idle}}
steps:
  - door: {session: s1, answer: busy, times: 1}
  - send: {as: m, to: s1, notify: me}
  - await: {offer: m, outcome: busy, rule: MSG-4}
  - idle: s1
  - await: {reached: m, rule: MSG-4}
  - expect: {that: notices(m) == 0, rule: IDLE-3}
  - idle: s1
  - await: {notice: m, says: idle, within: 0, rule: IDLE-2}
