# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-passes-other-mail
about: Steer mail goes in past the mail that waits for the turn's end, and takes none of it along.
needs: [steer]
covers: [STEER-1, QUEUE-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: before, to: s1}
  - send: {as: m, to: s1, steer: true}
  - send: {as: after, to: s1, steer: false}
  - tool_call: s1
  - tool_call: s1
  - advance: {by: slack + 1ms}
  - expect: {session: s1, reached: [m], rule: STEER-1}
  - turns: s1
  - expect: {session: s1, reached: [m, before, after], rule: QUEUE-2}
