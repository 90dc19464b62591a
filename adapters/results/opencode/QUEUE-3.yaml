version: 1
id: opencode-queue-3
needs: [queue]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - session: {name: s1, turn_end: aborted}
