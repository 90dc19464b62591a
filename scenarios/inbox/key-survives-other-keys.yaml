# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-survives-other-keys
about: A key is not pushed out by many newer ones.
needs: [inbox]
covers: [AC-5, KEY-3]
params: {queue_capacity: 2}
steps:
  - door: {session: s1, turn: 0}
  - send: {as: m, to: s1, delivery: now, key: k0}
  - send: {to: s1, delivery: now, key: k1}
  - send: {to: s1, delivery: now, key: k2}
  - send: {to: s1, delivery: now, key: k3}
  - send: {to: s1, delivery: now, key: k4}
  - send: {to: s1, delivery: now, key: k5}
  - send: {to: s1, delivery: now, key: k6}
  - send: {to: s1, delivery: now, key: k7}
  - send: {to: s1, delivery: now, key: k8}
  - send: {as: again, like: m}
  - expect: {receipt: again, same_as: m, rule: AC-5}
