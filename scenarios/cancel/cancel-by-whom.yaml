# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-by-whom
about: Only a message's caller and its session's owner can cancel it. To others it is unknown, before and after.
needs: [cancel, auth]
covers: [CANCEL-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: {state: busy, allow: [ci, bob]}, s2: {owner: ann}}}
steps:
  - send: {as: m1, to: s1, caller: ci}
  - send: {as: m2, to: s1, caller: ci}
  - send: {as: m3, to: s1}
  - cancel: {message: m3, caller: ci}
  - expect: {cancel: m3, outcome: unknown_message, rule: CANCEL-1}
  - cancel: {message: m1, caller: bob}
  - cancel: {message: m1, caller: ann}
  - cancel: {message: m1, caller: CI}
  - cancel: {message: m1, caller: ops}
  - expect: {cancel: m1, outcome: cancelled, rule: CANCEL-1}
  - cancel: {message: m1, caller: eve}
  - cancel: {message: m1, caller: ci}
  - session: {name: s1, allow: []}
  - cancel: {message: m2, caller: ci}
  - expect: {cancel: m2, outcome: cancelled, rule: CANCEL-1}
  - turns: s1
  - cancel: {message: m3, caller: eve}
  - expect: {session: s1, reached: [m3], rule: CANCEL-2}
