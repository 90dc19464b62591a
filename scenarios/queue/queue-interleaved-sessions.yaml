# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-interleaved-sessions
about: Two sessions' mail, filed alternately, keeps its order in each and never shares an offer.
needs: [queue]
covers: [MSG-1, QUEUE-1, QUEUE-2]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: n1, to: s2}
  - send: {as: m2, to: s1}
  - send: {as: n2, to: s2}
  - turns: s2
  - expect: {session: s2, reached: [n1, n2], rule: MSG-4}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: MSG-4}
