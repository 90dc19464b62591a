# m1 is in an offer when the turn is aborted, so its retries do not show that m2 has been released.
version: 1
id: retry-ahead-of-held-mail
needs: [queue, wake]
params: {wake_attempts: 3, local_wake_lifetime_ms: 6s}
machines: {a: {s1: idle}}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - busy: s1
  - session: {name: s1, turn_end: aborted}
  - answer: {session: s1, outcome: failed}
  - end: s1
  - advance: {by: 2 * first_retry}
  - advance: {by: 2 * first_retry}
