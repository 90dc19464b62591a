# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-loses-retry
about: An offer made on a tick is stored before it is written too, so a retry whose reply is lost is the last.
needs: [durable]
covers: [DUR-1, DUR-2]
steps:
  - door: {session: s1, answer: failed, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, outcome: failed, rule: MSG-4}
  - advance: {by: wait(1) - 1ms}
  - door: {session: s1, answer: hold}
  - crash: {after: tick, lose_reply: true, restart: true}
  - await: {offer: m, nth: 2, rule: WAKE-2}
  # If the trap sprang on an earlier tick, this cuts the offer off.
  - restart: a
  - drain
  - expect: {that: offers(m) == 2, rule: DUR-2}
