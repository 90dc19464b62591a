# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: now-outlasts-failed-turn
about: A downgraded message is not lost with a turn that fails.
needs: [now]
covers: [AC-2, AC-4]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: first, to: s1}
  - send: {as: m, to: s1, delivery: now}
  - expect: {receipt: m, reason: downgraded_busy, rule: AC-2}
  - session: {name: s1, turn_end: error}
  - busy: s1
  - turns: s1
  - await: {reached: m, rule: MSG-4}
