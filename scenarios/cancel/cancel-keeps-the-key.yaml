# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-keeps-the-key
about: The key of a withdrawn message still holds, so a retry does not bring it back.
needs: [cancel, keys]
covers: [CANCEL-2, AC-5]
only_if: [key_retention >= 1m]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, key: k}
  - cancel: {message: m}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: CANCEL-2}
  - send: {like: m, text: other}
  - turns: s1
  - send: {like: m}
  - turns: s1
  - expect: {session: s1, reached: [], rule: CANCEL-2}
