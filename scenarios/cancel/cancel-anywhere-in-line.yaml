# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-anywhere-in-line
about: A cancel tells the truth of any message that may still wait, and says the same for `key_retention_ms`.
needs: [cancel]
covers: [CANCEL-1, CANCEL-2]
params: {key_retention_ms: 1m}
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - send: {as: m3, to: s1}
  - advance: {by: 1s}
  - mark: t0
  - cancel: {message: m2}
  - cancel: {message: m3}
  - advance: {to: t0 + key_retention - 1ms}
  - cancel: {message: m2}
  - advance: {by: 1ms}
  - tick: a
  - cancel: {message: m3}
  - drain
