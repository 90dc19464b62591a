# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: now-as-turn-ends
about: "`now` at the very moment that a turn ends is delivered alone or downgraded, and the mail that waited follows."
needs: [now]
covers: [AC-6, MSG-4]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy}}
steps:
  - send: {as: m1, to: s1}
  - send: {as: m2, to: s1}
  - rush
  - idle: s1
  - send: {as: soon, to: s1, delivery: now}
  - turns: s1
  - expect: {that: offers(m1) + offers(m2) + offers(soon) == 3, rule: MSG-4}
