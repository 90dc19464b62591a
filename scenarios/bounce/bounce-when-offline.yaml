# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-when-offline
about: "Mail that cannot be carried bounces where it waits: as `offline`, or as `failed`."
needs: [bounce, carrier]
covers: [BOUNCE-1]
params: {offline_ceiling_ms: 20m, wake_attempts: 2, remote_wake_lifetime_ms: 5s}
only_if: [offline_ceiling / last_retry <= 10000, remote_wake_lifetime / last_retry <= 10000]
machines: {a: {s2: busy}, b: {s1: idle}}
steps:
  - send: {as: refused, to: b/nobody, from: s2, bounce: true}
  - await: {bounce: refused, undelivered: failed, rule: BOUNCE-1}
  - power_off: b
  - send: {as: m1, to: b/s1, from: s2, bounce: true}
  - send: {as: m2, to: b/s1, from: s2, bounce: true}
  - await: {bounce: m1, undelivered: offline, rule: BOUNCE-1}
  - advance: {by: 2 * (last_retry + slack)}
  - drain
