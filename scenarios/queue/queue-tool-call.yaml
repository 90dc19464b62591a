# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-tool-call
about: A pause between tool calls releases no mail, be it sent before the pause or in it.
needs: [queue]
covers: [QUEUE-1]
only_if: [queue_capacity >= 2]
steps:
  - busy: s1
  - send: {as: m1, to: s1}
  - tool_call: s1
  - advance: {by: slack + 1s}
  - tool_call: s1
  - send: {as: m2, to: s1, importance: high}
  - tool_call: s1
  - advance: {by: slack + 1s}
  - expect: {session: s1, reached: [], rule: QUEUE-1}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2], rule: MSG-4}
