# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-slow-probe
about: While a probe is open no other starts, and carries from before the outage do not multiply the probes.
needs: [carrier]
covers: [OFF-2]
only_if: [offline_ceiling > 10 * (last_retry + slack)]
machines: {a: {}, b: {s1: idle, s2: idle, s3: idle}}
steps:
  - network: {timeout: 10 * (last_retry + slack)}
  - power_off: b
  - hub: {does: hold}
  - send: {as: m1, to: b/s1}
  - send: {as: m2, to: b/s2}
  - advance: {by: last_retry / 2 + slack}
  - release: b
  - advance: {by: last_retry + slack}
  - send: {as: m3, to: b/s3}
  - advance: {by: 3 * last_retry}
  - hub: {does: relay}
  - release: b
  - power_on: b
  - await: {filed: m3, rule: OFF-3}
