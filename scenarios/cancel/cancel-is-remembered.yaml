# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-is-remembered
about: "A withdrawal is remembered for `key_retention_ms` from its cancel: one short, and on the dot."
needs: [cancel, queue]
covers: [CANCEL-1]
params: {key_retention_ms: 1m}
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - advance: {by: key_retention / 2}
  - mark: t0
  - cancel: {message: m1}
  - cancel: {message: m2}
  - advance: {to: t0 + key_retention - 1ms}
  - cancel: {message: m1}
  - expect: {cancel: m1, outcome: cancelled, rule: CANCEL-1}
  - advance: {by: 1ms}
  - tick: a
  - cancel: {message: m2}
  - expect: {cancel: m2, outcome: cancelled, rule: CANCEL-1}
  - advance: {by: key_retention + 1ms}
  - tick: a
  - turns: s1
