# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-ends-subscription
about: A withdrawn message's subscription ends without a notice, and no other does. A notice cannot be cancelled.
needs: [cancel, idle_notice, queue]
covers: [CANCEL-1, CANCEL-2]
params: {idle_subscription_lifetime_ms: 1m}
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy, s2: busy, s3: busy}}
steps:
  - send: {as: m, to: s1, notify: s2}
  - send: {as: kept, to: s1, notify: s2}
  - send: {as: alone, to: s3, notify: s2}
  - cancel: {message: m}
  - cancel: {message: alone}
  - turns: s1
  - await: {notice: kept, as: told, rule: IDLE-1}
  - cancel: {message: told}
  - expect: {cancel: told, outcome: unknown_message, rule: CANCEL-1}
  - restart: a
  - advance: {by: idle_subscription_lifetime + slack + 1ms}
  - end: s3
  - drain
  - expect: {that: notices(m) + notices(alone) == 0, rule: CANCEL-2}
