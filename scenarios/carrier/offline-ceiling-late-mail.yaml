# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ceiling-late-mail
about: Mail sent late in an outage expires between the machine's ceiling and its own. Restarts renew neither.
needs: [carrier]
covers: [OFF-2, OFF-4]
params: {offline_ceiling_ms: 1h}
only_if: [offline_ceiling / last_retry <= 1000]
machines: {a: {}, b: {s1: idle, s2: idle}}
steps:
  - power_off: b
  - send: {as: early, to: b/s1}
  - advance: {by: offline_ceiling / 2 + 1ms}
  - send: {as: late, to: b/s2}
  - advance: {by: offline_ceiling / 4}
  - restart: a
  - await: {expired: early, reason: offline, rule: OFF-4}
  - await: {expired: late, reason: offline, rule: OFF-4}
  # With nothing left waiting, the next message may find the machine still paced.
  - power_on: b
  - send: {as: fresh, to: b/s1}
  - await: {reached: fresh, rule: OFF-2}
