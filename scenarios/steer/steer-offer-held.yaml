# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-offer-held
about: While a steer offer is open, a tool call brings no other.
needs: [steer, wake]
covers: [STEER-1, QUEUE-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy}}
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m1, to: s1, steer: true}
  - tool_call: s1
  - send: {as: m2, to: s1, steer: true}
  - tool_call: s1
  - answer: {session: s1}
  - advance: {by: slack + 1ms}
  - expect: {that: offers(m2) == 0, rule: STEER-1}
  - tool_call: s1
  - expect: {session: s1, reached: [m1, m2], rule: STEER-1}
