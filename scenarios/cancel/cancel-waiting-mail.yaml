# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-waiting-mail
about: A message that is cancelled while it waits never arrives, and a second cancel gets the same answer.
needs: [cancel, queue]
covers: [CANCEL-1, CANCEL-2]
only_if: [key_retention >= 1m]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - turns: s1
  - send: {as: next, to: s1}
  - turns: s1
  - expect: {session: s1, reached: [next], rule: CANCEL-2}
