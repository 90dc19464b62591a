# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: arrival-refused
about: A receiver refuses an unknown session, a text too large and a full queue, and remembers none of them.
needs: [carrier]
covers: [CARRY-2]
params: {queue_capacity: 2, max_text_bytes: 64}
only_if: [queue_capacity <= 2000]
machines: {b: {s1: ended}}
steps:
  - file: {as: lost, to: s2}
  - expect: {message: lost, state: absent, rule: CARRY-2}
  - session: {name: s2, state: idle}
  - replay: {message: lost}
  - await: {reached: lost, rule: CARRY-2}
  - file: {to: s1, text: é, text_bytes: max_text_bytes + 1}
  - file: {as: fits, to: s1, text_bytes: max_text_bytes}
  - send: {to: s1, count: queue_capacity - 1}
  - file: {as: over, to: s1}
  - replay: {message: fits}
  - read: s1
  - idle: s1
  - replay: {message: over}
  - await: {reached: over, rule: CARRY-2}
