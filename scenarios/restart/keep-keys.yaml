# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: keep-keys
about: A restart keeps the key of mail that waits, and of mail that has arrived.
needs: [restart, keys]
covers: [KEEP-1, AC-5]
only_if: [key_retention >= 1m, queue_capacity >= 2]
steps:
  - send: {as: done, to: s1, key: k1}
  - await: {reached: done, rule: MSG-4}
  - send: {as: waiting, to: s1, key: k2}
  - restart: a
  - send: {as: again1, like: done}
  - expect: {receipt: again1, same_as: done, rule: KEEP-1}
  - send: {as: again2, like: waiting}
  - expect: {receipt: again2, same_as: waiting, rule: KEEP-1}
  - drain
  - expect: {session: s1, reached: [done, waiting], rule: KEEP-1}
