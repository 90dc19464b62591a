version: 1
id: pi-queue-2
needs: [queue]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - session: {name: s1, turn_end: aborted}
  - send: {as: m3, to: s1}
