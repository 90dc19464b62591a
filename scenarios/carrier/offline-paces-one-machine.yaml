# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offline-paces-one-machine
about: An offline machine holds up neither local mail nor another machine's, and their answers do not end its pacing.
needs: [carrier]
covers: [OFF-2, CARRY-1]
only_if: [queue_capacity >= 2, offline_ceiling > 4 * (last_retry + slack)]
machines: {a: {s1: idle}, b: {s1: idle}, c: {s1: idle}, d: {s1: idle}}
steps:
  - power_off: b
  - power_off: d
  - send: {as: stuck, to: b/s1}
  - await: {carry: stuck, outcome: offline, rule: CARRY-1}
  - advance: {by: last_retry / 3}
  - send: {as: remote, to: c/s1}
  - send: {as: local, to: s1}
  - send: {to: d/s1}
  - send: {via: c, to: a/s1}
  - await: {reached: remote, rule: CARRY-1}
  - turns: s1
  - await: {reached: local, rule: MSG-4}
  - advance: {by: 2 * last_retry}
