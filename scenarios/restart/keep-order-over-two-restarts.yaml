# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: keep-order-over-two-restarts
about: New mail goes behind the mail that a restart kept, under ids of its own, and a second restart keeps both.
needs: [restart]
covers: [KEEP-1]
only_if: [queue_capacity >= 14]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1, count: 11}
  - restart: a
  - busy: s1
  - send: {as: m3, to: s1}
  - expect: {receipt: m3, other_than: m1, rule: KEEP-1}
  - send: {as: m4, to: s1}
  - restart: a
  - drain
  - expect: {session: s1, reached: [m1, m2, m3, m4], rule: KEEP-1}
