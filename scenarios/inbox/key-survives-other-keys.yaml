# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-survives-other-keys
about: A key is not pushed out by many newer ones.
needs: [keys]
uses: [now]
covers: [AC-5, KEY-3]
only_if: [key_retention >= 1m]
steps:
  - send: {as: m, to: s1, delivery: now, key: first}
  - send: {to: s1, key: "k{n}", count: "min(300, queue_capacity)"}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: AC-5}
