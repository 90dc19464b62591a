# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: restart-keeps-order
about: Mail keeps its order across restarts and a step back, and the node takes each session's state from `init`.
needs: [wake, queue]
covers: [QUEUE-1, QUEUE-2]
only_if: [queue_capacity >= 12]
steps:
  - kill: a
  - busy: s1
  - start: a
  - send: {as: m1, to: s1, count: 10}
  - restart: a
  - send: {as: m2, to: s1}
  - step_clock: {machine: a, by: -1h}
  - send: {as: m3, to: s1}
  - kill: a
  - idle: s1
  - start: a
  - advance: {by: slack + 1ms}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: QUEUE-2}
