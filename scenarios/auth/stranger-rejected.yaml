# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: stranger-rejected
about: A stranger is rejected in every mode, learns nothing of the session's state and takes no room.
needs: [auth]
covers: [AUTH-1]
params: {queue_capacity: 1}
steps:
  - send: {as: m, to: s1, caller: eve}
  - expect: {receipt: m, reason: unauthorized, rule: AUTH-1}
  - send: {to: s1, caller: eve, delivery: now}
  - busy: s1
  - send: {as: probe, to: s1, caller: eve, delivery: immediate}
  - expect: {receipt: probe, accepted: false, rule: AUTH-1}
  - send: {as: own, to: s1}
  - send: {to: s1, caller: eve}
  - turns: s1
  - expect: {session: s1, reached: [own], rule: AUTH-1}
