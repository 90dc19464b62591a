# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-after-cut-off-carry
about: A carry that a kill cut off may have arrived, so a later cancel is `unconfirmed`.
needs: [cancel, carrier, durable]
covers: [CANCEL-1]
machines: {a: {}, b: {s1: idle}}
steps:
  - hub: {does: hold, times: 1}
  - send: {as: m, to: b/s1}
  - await: {carry: m, rule: CARRY-1}
  - hub: {does: offline}
  - restart: a
  - await: {carry: m, outcome: offline, rule: DUR-1}
  - restart: a
  - cancel: {message: m}
  - expect: {cancel: m, outcome: unconfirmed, rule: CANCEL-1}
  - drain
