# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-offer-fails
about: A steer offer that fails is due again at the first tool call after its wait, and not one short.
needs: [steer, wake]
covers: [STEER-1, WAKE-2]
only_if: [wake_attempts > 2, queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - door: {session: s1, answer: failed, times: 2}
  - send: {as: m, to: s1, steer: true}
  - tool_call: s1
  - send: {as: behind, to: s1, steer: true}
  - advance: {by: wait(1) - 1ms}
  - tool_call: s1
  - expect: {that: offers(m) == 1, rule: WAKE-2}
  - advance: {by: 1ms}
  - tool_call: s1
  - expect: {that: offers(m) == 2, rule: STEER-1}
  - advance: {by: wait(2) + slack + 1ms}
  - expect: {that: offers(m) == 2, rule: STEER-1}
  - tool_call: s1
  - expect: {message: m, state: delivered, rule: STEER-1}
  - drain
