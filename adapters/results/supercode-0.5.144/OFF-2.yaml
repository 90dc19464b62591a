version: 1
id: supercode-0.5.144-off-2
needs: [carrier]
only_if: [offline_ceiling > 4 * (last_retry + slack), queue_capacity >= 2]
machines: {a: {}, b: {}}
steps:
  - partition: b
  - send: {as: m1, to: b/s1}
  - send: {as: m2, to: b/s1}
