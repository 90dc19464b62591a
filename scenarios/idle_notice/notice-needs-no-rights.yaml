# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-needs-no-rights
about: Only a caller with a right to a session can have it told, but the notice itself needs none, here or from afar.
needs: [idle_notice, auth, carrier]
covers: [AUTH-1, IDLE-4]
only_if: [idle_subscription_lifetime >= 2m]
machines: {a: {me: {owner: ann, allow: [ci]}}, b: {s1: {owner: bob, allow: [ci]}}}
steps:
  - send: {as: foreign, to: b/s1, caller: bob, notify: me}
  - expect: {receipt: foreign, reason: unauthorized, rule: AUTH-1}
  - send: {as: m, to: b/s1, caller: ci, notify: me}
  - await: {reached: m, rule: CARRY-1}
  - session: {name: me, allow: []}
  - idle: b/s1
  - await: {notice: m, as: n, rule: IDLE-2}
  - await: {reached: n, rule: AUTH-1}
