# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: queue-waits-for-turn
about: Nothing is offered during a turn, whatever ticks and news of other sessions come meanwhile.
needs: [queue]
covers: [QUEUE-1, MSG-4]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m, to: s1}
  - tick: a
  - busy: s1
  - idle: s2
  - advance: {by: local_wake_lifetime + last_retry}
  - tick: a
  - expect: {that: offers(m) == 0, rule: QUEUE-1}
  - idle: s1
  - await: {reached: m, within: 0, rule: MSG-4}
