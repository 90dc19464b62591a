# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: carry-both-ways
about: Mail crosses whole in both directions between machines whose clocks differ, and never to a local namesake.
needs: [carrier]
covers: [CARRY-1, CARRY-2, MSG-1, MSG-3]
only_if: [max_text_bytes >= 100]
machines: {a: {s1: idle}, b: {s1: idle}}
clocks: {b: -40 days}
steps:
  - send: {as: there, to: b/s1, text: " cafe\u0301\r\n\0\U0001F600\u2028\"\\ ", source: ci, importance: high}
  - await: {filed: there, within: 0, rule: CARRY-1}
  - await: {reached: there, rule: CARRY-2}
  - send: {as: back, via: b, to: a/s1}
  - await: {reached: back, rule: CARRY-1}
  - restart: a
  - advance: {by: last_retry + slack}
  - expect: {message: there, state: carried, rule: CARRY-1}
  - drain
