# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-not-by-namesakes-owner
about: The owner of a local session cannot cancel mail for a session of that name elsewhere.
needs: [cancel, carrier, auth]
covers: [CANCEL-1]
machines: {a: {s1: {owner: ann}}, b: {s1: {state: busy, owner: bob, allow: [ci]}}}
steps:
  - hub: {does: offline, times: 1}
  - send: {as: m, to: b/s1, caller: ci}
  - await: {carry: m, outcome: offline, rule: CARRY-1}
  - cancel: {message: m, caller: ann}
  - expect: {cancel: m, outcome: unknown_message, rule: CANCEL-1}
  - cancel: {message: m, caller: bob}
  - await: {filed: m, rule: OFF-2}
  - cancel: {message: m, on: b, caller: ann}
  - cancel: {message: m, on: b, caller: bob}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - drain
