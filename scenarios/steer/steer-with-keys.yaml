# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-with-keys
about: "`steer` is part of a keyed request's content, and a repeat does not steer again."
needs: [steer, keys]
covers: [AC-5, KEY-1, STEER-1]
only_if: [queue_capacity >= 3, key_retention >= 1m]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, key: k1, steer: true}
  - send: {like: m}
  - send: {as: plain, to: s1, key: k2}
  - send: {as: spelled, like: plain, steer: false}
  - expect: {receipt: spelled, same_as: plain, rule: AC-5}
  - send: {as: changed, like: plain, steer: true}
  - send: {like: m, steer: false}
  - tool_call: s1
  - send: {as: again, like: m}
  - tool_call: s1
  - expect: {session: s1, reached: [m], rule: AC-5}
  - expect: {receipt: changed, reason: idempotency_conflict, rule: KEY-1}
  - turns: s1
