# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-loses-offer
about: An offer is stored before it is written, so one whose reply is lost is not made again.
needs: [durable]
covers: [DUR-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - crash: {after: session, lose_reply: true, restart: true}
  - idle: s1
  - turns: s1
  - crash: {after: inject, lose_reply: true, restart: true}
  - send: {as: m3, to: s1}
  - drain
