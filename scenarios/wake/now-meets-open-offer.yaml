# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: now-meets-open-offer
about: A session with an open offer of queued mail counts as busy, though the node has heard of no turn.
needs: [wake, now]
uses: [immediate]
covers: [AC-1, AC-2, QUEUE-1]
only_if: [queue_capacity >= 2]
steps:
  - door: {session: s1, answer: hold, times: 1}
  - send: {as: m, to: s1}
  - await: {offer: m, rule: MSG-4}
  - send: {as: soon, to: s1, delivery: now}
  - expect: {receipt: soon, reason: downgraded_busy, rule: AC-2}
  - send: {as: urgent, to: s1, delivery: immediate}
  - expect: {receipt: urgent, reason: busy, rule: AC-1}
  - drain
