# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-touches-no-other
about: Cancelling the first, a middle and the last message leaves the rest, in order.
needs: [cancel, queue]
covers: [CANCEL-1, CANCEL-2]
only_if: [queue_capacity >= 5]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - send: {as: m3, to: s1}
  - send: {as: m4, to: s1}
  - send: {as: m5, to: s1}
  - send: {as: other, to: s2}
  - cancel: {message: m3}
  - cancel: {message: m1}
  - cancel: {message: m5}
  - send: {as: m6, to: s1}
  - drain
  - expect: {session: s1, reached: [m2, m4, m6], rule: CANCEL-2}
  - expect: {session: s2, reached: [other], rule: CANCEL-2}
