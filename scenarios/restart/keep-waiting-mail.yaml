# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: keep-waiting-mail
about: Mail that waits at a kill arrives afterwards, once and in order.
needs: [restart]
covers: [KEEP-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - send: {as: m3, to: s1}
  - restart: a
  - advance: {by: slack + 1ms}
  - drain
  - expect: {session: s1, reached: [m1, m2, m3], rule: KEEP-1}
