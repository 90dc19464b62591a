# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-carried-mail
about: Mail that was carried is too late to cancel where it came from, and can be withdrawn where it is, for good.
needs: [cancel, carrier]
covers: [CANCEL-1, CANCEL-2, CARRY-2]
machines: {a: {}, b: {s1: ended}}
steps:
  - hub: {does: hold_answer, times: 1}
  - send: {as: m, to: b/s1}
  - await: {filed: m, rule: CARRY-1}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: in_flight, rule: CANCEL-1}
  - release: b
  - cancel: {message: m}
  - expect: {cancel: m, outcome: too_late, rule: CANCEL-1}
  - cancel: {message: m, on: b}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - replay: {message: m}
  - restart: b
  - advance: {by: "min(key_retention + 1ms, filed_id_retention / 2)"}
  - tick: b
  - replay: {message: m}
  - drain
