# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: notice-waits-in-line
about: A notice waits for its session's turn, keeps its place in line, is never too large, and enters a full queue.
needs: [idle_notice, queue]
covers: [IDLE-4, QUEUE-1, QUEUE-2]
params: {queue_capacity: 2, max_text_bytes: 8}
only_if: [queue_capacity <= 2000]
machines: {a: {s1: ended, me: busy}}
steps:
  - send: {as: before, to: me, count: queue_capacity}
  - send: {as: m, to: s1, notify: me}
  - await: {notice: m, as: n, rule: IDLE-4}
  - read: s1
  - restart: a
  - turns: me
  - expect: {session: me, reached: [before, n], rule: IDLE-4}
