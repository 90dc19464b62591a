# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-ends-on-refusal
about: A refusal by the machine itself ends pacing, so its other mail leaves at once, but retry waits still hold.
needs: [carrier, queue]
covers: [OFF-3]
only_if: [offline_ceiling > 4 * (last_retry + slack), wake_attempts > 2]
machines: {a: {}, b: {}}
steps:
  - hub: {does: offline, times: 1}
  - send: {as: m1, to: b/s1}
  - await: {carry: m1, outcome: offline, mark: t0, rule: CARRY-1}
  - send: {as: m2, to: b/s2}
  - advance: {to: t0 + last_retry + 2 * slack}
  - expect: {that: "min(failures(m1), failures(m2)) >= 1", rule: OFF-3}
  - advance: {by: wait(1) + slack}
