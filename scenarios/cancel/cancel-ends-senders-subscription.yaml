# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-ends-senders-subscription
about: Mail that is withdrawn before it is carried takes with it the subscription that its sender's machine holds.
needs: [cancel, idle_notice, carrier]
covers: [CANCEL-2]
params: {idle_subscription_lifetime_ms: 1h}
machines: {a: {s2: busy}, b: {s1: idle}}
steps:
  - power_off: b
  - send: {as: m, to: b/s1, notify: s2}
  - cancel: {message: m}
  - advance: {by: idle_subscription_lifetime + slack}
  - drain
  - expect: {that: notices(m) == 0, rule: CANCEL-2}
