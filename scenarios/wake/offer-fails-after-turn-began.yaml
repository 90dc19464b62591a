# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: offer-fails-after-turn-began
about: A turn that begins while an offer is open still holds the mail back once that offer has failed.
needs: [wake, queue]
covers: [QUEUE-1]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, rule: MSG-4}
  - busy: s1
  - answer: {session: s1, outcome: failed}
  - advance: {by: wait(1) + slack + 1ms}
  - expect: {that: offers(m) == 1, rule: QUEUE-1}
  - idle: s1
  - await: {reached: m, rule: WAKE-2}
