# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: now-waits-out-tool-calls
about: A downgraded message waits like other mail, through tool calls and behind what came before it.
needs: [now]
covers: [AC-2, AC-4, QUEUE-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - tool_call: s1
  - send: {as: m2, to: s1, delivery: now}
  - expect: {receipt: m2, reason: downgraded_busy, rule: AC-2}
  - tool_call: s1
  - expect: {session: s1, reached: [], rule: QUEUE-1}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: AC-2}
