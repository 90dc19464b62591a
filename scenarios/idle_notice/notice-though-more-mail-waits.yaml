# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-though-more-mail-waits
about: The notice is due when the message's turn ends, even if other mail starts the next turn at once.
needs: [idle_notice, queue]
covers: [IDLE-2]
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {s1: idle, me: idle}}
steps:
  - send: {as: m, to: s1, notify: me}
  - await: {reached: m, rule: MSG-4}
  - send: {as: next, to: s1, notify: me}
  - idle: s1
  - await: {notice: m, says: idle, within: 0, rule: IDLE-2}
  - await: {reached: next, rule: MSG-4}
  - idle: s1
  - drain
