# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-enters-turn
about: A steer message goes in at the next tool call, and at no other moment of the turn.
needs: [steer]
covers: [STEER-1]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, steer: true}
  - expect: {receipt: m, reason: queued, rule: AC-4}
  - tick: a
  - busy: s1
  - advance: {by: slack + 1s}
  - expect: {that: offers(m) == 0, rule: STEER-1}
  - tool_call: s1
  - expect: {that: offers(m) == 1, rule: STEER-1}
  - tool_call: s1
  - turns: s1
  - expect: {session: s1, reached: [m], rule: MSG-2}
