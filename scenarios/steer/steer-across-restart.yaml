# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-across-restart
about: After a restart steer mail still steers, and what had gone in stays done.
needs: [steer, restart]
covers: [STEER-1, KEEP-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: done, to: s1, steer: true}
  - tool_call: s1
  - send: {as: plain, to: s1}
  - send: {as: m1, to: s1, steer: true}
  - send: {as: m2, to: s1, steer: true}
  - restart: a
  - busy: s1
  - tool_call: s1
  - tool_call: s1
  - send: {as: m3, to: s1, steer: true}
  - tool_call: s1
  - drain
  - expect: {that: offers(done) + offers(plain) + offers(m1) + offers(m2) == 4, rule: KEEP-1}
