# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-order
about: Mail arrives in the order filed, whatever its importance, source, size or text.
needs: [queue]
covers: [QUEUE-2]
only_if: [queue_capacity >= 4]
machines: {a: {s1: busy}}
steps:
  - send: {as: z, to: s1, importance: low, text_bytes: "min(5000, max_text_bytes)"}
  - send: {as: y, to: s1, source: ci}
  - advance: {by: 1ms}
  - send: {as: x, to: s1, importance: high}
  - send: {as: w, to: s1, source: ci}
  - turns: s1
  - expect: {session: s1, reached: [z, y, x, w], rule: QUEUE-2}
