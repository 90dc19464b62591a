# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: broken-turn-repeats-no-mail
about: A message stays delivered when its own turn breaks, and with nothing waiting then, new mail is not held.
needs: [queue]
covers: [MSG-2, MSG-4]
steps:
  - send: {as: m1, to: s1}
  - await: {reached: m1, rule: MSG-4}
  - session: {name: s1, turn_end: aborted}
  - send: {as: m2, to: s1}
  - await: {reached: m2, within: 0, rule: MSG-4}
  - session: {name: s1, turn_end: error}
  - send: {as: m3, to: s1}
  - await: {reached: m3, within: 0, rule: MSG-4}
  - turns: s1
  - expect: {session: s1, reached: [m1, m2, m3], rule: MSG-2}
