# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-repeat-after-delivery
about: A key that is repeated in its message's turn, and again after it, makes no second message.
needs: [keys]
covers: [AC-5]
only_if: [key_retention >= 1m]
steps:
  - send: {as: m, to: s1, key: k}
  - await: {reached: m, rule: MSG-4}
  - send: {as: during, like: m}
  - expect: {receipt: during, same_as: m, rule: AC-5}
  - turns: s1
  - send: {as: after, like: m}
  - expect: {receipt: after, same_as: m, rule: AC-5}
  - turns: s1
  - expect: {that: offers(m) == 1, rule: AC-5}
