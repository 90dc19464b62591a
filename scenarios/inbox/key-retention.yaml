# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: key-retention
about: A key is remembered to the last millisecond of its retention. After that, either answer will do.
needs: [keys]
uses: [now]
covers: [AC-5]
machines: {a: {s1: idle, s2: idle, s3: idle}}
steps:
  # A key for each repeat, since a repeat might renew the one that it uses.
  - send: {as: m1, to: s1, delivery: now, key: k1}
  - send: {as: m2, to: s2, delivery: now, key: k2}
  - send: {as: m3, to: s3, key: k3}
  - idle: s1
  - idle: s2
  - advance: {to: m1 + key_retention - 1ms}
  - send: {as: short, like: m1}
  - expect: {receipt: short, same_as: m1, rule: AC-5}
  - advance: {by: 1ms}
  - tick: a
  - send: {as: on_the_dot, like: m2}
  - expect: {receipt: on_the_dot, same_as: m2, rule: AC-5}
  - send: {as: was_queued, like: m3}
  - expect: {receipt: was_queued, same_as: m3, rule: AC-5}
  - advance: {by: 1ms}
  - send: {as: past, like: m2}
  # Whichever message the key now stands for, it is not taken for new a second time.
  - send: {like: past}
