version: 1
id: supercode-0.5.144-read-1
needs: [wake]
only_if: [queue_capacity >= 2]
machines: {a: {s1: idle}}
steps:
  - door: {session: s1, answer: hold}
  - send: {as: m2, to: s1}
  - read: s1
