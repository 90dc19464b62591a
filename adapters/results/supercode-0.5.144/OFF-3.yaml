version: 1
id: supercode-0.5.144-off-3
needs: [carrier]
only_if: [offline_ceiling > 15 * (last_retry + slack), queue_capacity >= 2]
machines: {a: {}, b: {}}
steps:
  - kill: b
  - send: {as: m1, to: b/s1}
  - advance: {by: last_retry / 3}
  - send: {as: m2, to: b/s2}
  - start: b
  - advance: {by: 1ms + last_retry + 5 * slack}
