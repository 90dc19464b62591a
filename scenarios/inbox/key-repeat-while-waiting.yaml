# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-repeat-while-waiting
about: Every repeat of a key gets the first receipt, and the session gets one message.
needs: [keys]
covers: [AC-5]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, key: k}
  - expect: {receipt: m, idempotency_status: new, rule: AC-6}
  - send: {as: second, like: m}
  - expect: {receipt: second, same_as: m, idempotency_status: skipped_duplicate, rule: AC-5}
  - send: {as: third, like: m}
  - expect: {receipt: third, same_as: m, accepted: true, reason: queued, rule: AC-5}
  - turns: s1
  - expect: {that: offers(m) == 1, rule: AC-5}
