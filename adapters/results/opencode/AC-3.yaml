version: 1
id: opencode-ac-3
needs: [now]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - session: {name: s1, turn_end: aborted}
  - send: {as: m2, to: s1, delivery: now}
