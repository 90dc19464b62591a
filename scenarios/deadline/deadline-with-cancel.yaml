# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: deadline-with-cancel
about: Withdrawn mail never goes stale, stale mail is too late to cancel, and on the dot it is one or the other.
needs: [deadline, cancel, queue]
covers: [TTL-2, CANCEL-1, CANCEL-2]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1, expires_in: 1m}
  - send: {as: m2, to: s1, expires_in: 1m}
  - send: {as: m3, to: s1, expires_in: 1m}
  - advance: {by: 1m - 1ms}
  - cancel: {message: m1}
  - rush
  - advance: {by: 1ms}
  - cancel: {message: m2}
  - await: {stale: m3, within: 0, rule: TTL-2}
  - cancel: {message: m3}
  - expect: {cancel: m3, outcome: too_late, rule: CANCEL-1}
  - cancel: {message: m1}
  - drain
