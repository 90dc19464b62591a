# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-with-notice
about: The turn that a steer message enters is the one that it reached, and the notice steers nothing.
needs: [steer, idle_notice]
covers: [STEER-1, IDLE-2]
only_if: [idle_subscription_lifetime > slack]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m, to: s1, steer: true, notify: s2}
  - tool_call: s1
  - idle: s1
  - await: {notice: m, says: idle, as: told, within: 0, rule: IDLE-2}
  - tool_call: s2
  - expect: {that: offers(told) == 0, rule: STEER-1}
  - drain
