# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-arrives-once
about: A machine files one notice for a message, to the end of the retention, even if it is large or the queue is full.
needs: [idle_notice, carrier]
covers: [IDLE-4]
params: {queue_capacity: 1, max_text_bytes: 64, idle_subscription_lifetime_ms: 10m}
only_if: [queue_capacity <= 2000, filed_id_retention >= 1h, idle_subscription_lifetime >= 2m]
machines: {a: {me: busy}, b: {s1: busy}}
steps:
  - send: {as: m, to: b/s1, notify: me}
  - await: {carry: m, outcome: filed, rule: CARRY-1}
  - power_off: b
  - send: {to: me, count: queue_capacity}
  - file: {as: n1, to: me, in_reply_to: m, notice: idle, text_bytes: max_text_bytes + 1}
  - file: {as: n2, to: me, in_reply_to: m, notice: ended}
  - read: me
  - kill: a
  - advance: {to: n1 + filed_id_retention}
  - start: a
  - file: {as: n3, to: me, in_reply_to: m, notice: expired}
  - turns: me
  - expect: {session: me, reached: [n1], rule: IDLE-4}
