# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-after-receipt
about: A message is stored before its receipt is written, even if nobody gets to read that receipt.
needs: [durable, queue]
covers: [DUR-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - crash: {after: inject, restart: true}
  - send: {as: m1, to: s1}
  - crash: {after: inject, lose_reply: true, restart: true}
  - send: {as: m2, to: s1}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: DUR-1}
