# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: keep-delivered-mail-done
about: Mail that has reached its session does not come again, whether its turn had ended at the kill or not.
needs: [restart]
covers: [KEEP-1]
machines: {a: {s1: idle, s2: idle}}
steps:
  - send: {as: done, to: s1}
  - turns: s1
  - send: {as: running, to: s2}
  - await: {reached: running, rule: MSG-4}
  - send: {as: waiting, to: s2}
  - restart: a
  - drain
  - expect: {session: s1, reached: [done], rule: KEEP-1}
  - expect: {session: s2, reached: [running, waiting], rule: KEEP-1}
