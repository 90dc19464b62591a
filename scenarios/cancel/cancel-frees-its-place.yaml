# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-frees-its-place
about: A withdrawn message frees one place in a full queue, however often it is cancelled.
needs: [cancel, queue]
uses: [checks]
covers: [CANCEL-2]
params: {queue_capacity: 2}
only_if: [queue_capacity <= 100]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, count: queue_capacity}
  - cancel: {message: m}
  - cancel: {message: m}
  - send: {as: roomy, to: s1}
  - expect: {receipt: roomy, accepted: true, rule: CANCEL-2}
  - send: {to: s1}
  - turns: s1
