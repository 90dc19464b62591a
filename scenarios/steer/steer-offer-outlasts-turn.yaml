# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-offer-outlasts-turn
about: A steer offer that is still open when its turn ends is an ordinary one, whatever the door then says.
needs: [steer, wake]
covers: [STEER-2, QUEUE-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy, s2: busy, s3: busy}}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m1, to: s1, steer: true}
  - tool_call: s1
  - send: {as: behind, to: s1}
  - idle: s1
  - answer: {session: s1}
  - advance: {by: slack + 1ms}
  - expect: {that: offers(behind) == 0, rule: QUEUE-1}
  - door: {session: s2, answer: hold, times: 1}
  - send: {as: m2, to: s2, steer: true}
  - tool_call: s2
  - idle: s2
  - answer: {session: s2, outcome: busy}
  - tool_call: s2
  - expect: {message: m2, state: delivered, rule: STEER-1}
  - door: {session: s3, answer: hold, times: 1}
  - send: {as: m3, to: s3, steer: true}
  - tool_call: s3
  - idle: s3
  - answer: {session: s3, outcome: failed}
  - await: {reached: m3, within: wait(1), optional: true}
  - drain
