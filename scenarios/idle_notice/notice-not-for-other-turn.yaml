# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-not-for-other-turn
about: A turn that comes and goes while the message waits for a retry brings no notice.
needs: [idle_notice]
covers: [IDLE-3]
only_if: [idle_subscription_lifetime >= 2m + wait(4), local_wake_lifetime > 3 * slack]
machines: {a: {s1: idle, me: idle}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: m, to: s1, notify: me}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - busy: s1
  - idle: s1
  - door: {session: s1, answer: ok}
  - await: {reached: m, rule: WAKE-2}
  - expect: {that: notices(m) == 0, rule: IDLE-3}
  - idle: s1
  - await: {notice: m, says: idle, within: 0, rule: IDLE-2}
