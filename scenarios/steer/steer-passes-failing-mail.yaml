# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-passes-failing-mail
about: Steer mail does not wait behind the retry of other mail, nor other mail behind its retry.
needs: [steer, wake]
covers: [STEER-2, STEER-1]
params: {first_retry_ms: 1m}
only_if: [wake_attempts > 2, queue_capacity >= 3, wait(1) > 2 * slack]
machines: {a: {s1: idle, s2: idle}}
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: old, to: s1}
  - await: {offer: old, outcome: failed, rule: MSG-4}
  - send: {as: m, to: s1, steer: true}
  - await: {reached: m, within: 0, rule: STEER-2}
  - send: {as: next, to: s1, steer: true}
  - tool_call: s1
  - door: {session: s2, answer: failed, times: 1}
  - send: {as: stuck, to: s2, steer: true}
  - await: {offer: stuck, outcome: failed, rule: STEER-2}
  - send: {as: plain, to: s2}
  - await: {reached: plain, within: 0, rule: STEER-2}
  - drain
