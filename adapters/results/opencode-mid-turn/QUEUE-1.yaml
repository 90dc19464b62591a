version: 1
id: opencode-mid-turn-queue-1
needs: [queue]
only_if: [queue_capacity >= 2]
machines: {a: {s1: idle}}
steps:
  - busy: s1
  - send: {as: m1, to: s1}
  - tool_call: s1
