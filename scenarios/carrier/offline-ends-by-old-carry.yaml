# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ends-by-old-carry
about: A slow carry from before the outage ends the pacing when it is filed, and a retry wait then running still holds.
needs: [carrier, queue]
covers: [OFF-3, WAKE-2]
params: {first_retry_ms: 2m}
only_if: [offline_ceiling > 4 * (last_retry + slack), wake_attempts > 2]
machines: {a: {}, b: {s1: idle, s2: idle, s3: idle}}
steps:
  - network: {timeout: 1h}
  - hub: {does: hold_answer, times: 1}
  - send: {as: slow, to: b/s1}
  - await: {filed: slow, rule: CARRY-1}
  - hub: {does: refuse, times: 1}
  - send: {as: failing, to: b/s2}
  - await: {carry: failing, outcome: refused, rule: CARRY-1}
  - hub: {does: offline, times: 1}
  - send: {as: paced, to: b/s3}
  - advance: {by: slack + 1ms}
  - release: b
  - await: {filed: paced, within: wait(1), rule: OFF-3}
  - await: {filed: failing, rule: WAKE-2}
