# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-own-turn
about: A delivery starts a turn, and the node knows that before any news of the session says so.
needs: [queue]
covers: [QUEUE-1]
steps:
  - door: {session: s1, silent: true}
  - send: {as: m1, to: s1}
  - await: {reached: m1, rule: MSG-4}
  - send: {as: m2, to: s1}
  - tick: a
  - advance: {by: slack + 1s}
  - expect: {that: offers(m2) == 0, rule: QUEUE-1}
  - idle: s1
  - await: {reached: m2, within: 0, rule: MSG-4}
