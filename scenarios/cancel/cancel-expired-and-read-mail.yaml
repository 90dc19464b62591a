# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: cancel-expired-and-read-mail
about: Expired mail can be withdrawn, and then no `read` returns it. Mail that was read cannot.
needs: [cancel, wake]
covers: [CANCEL-1, CANCEL-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: ended}}
steps:
  - send: {as: m, to: s1}
  - await: {expired: m, rule: WAKE-3}
  - send: {as: kept, to: s1}
  - cancel: {message: m}
  - expect: {cancel: m, outcome: cancelled, rule: CANCEL-1}
  - inspect: a
  - restart: a
  - inspect: a
  - read: s1
  - cancel: {message: kept}
  - expect: {cancel: kept, outcome: too_late, rule: CANCEL-1}
  - expect: {session: s1, reached: [kept], rule: CANCEL-2}
