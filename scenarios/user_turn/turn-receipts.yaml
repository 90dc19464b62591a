# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: turn-receipts
about: A draft makes a session busy for a user turn and for nothing else, whether the node or only the door knows of it.
needs: [user_turn, now, immediate]
covers: [AC-3, DOOR-1, TURN-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: {draft: true}, s2: idle, s3: {state: ended, draft: true}}}
steps:
  - send: {as: urgent, to: s1, kind: user_turn, delivery: immediate}
  - expect: {receipt: urgent, reason: busy, rule: AC-1}
  - send: {as: soon, to: s1, kind: user_turn, delivery: now}
  - expect: {receipt: soon, reason: downgraded_busy, rule: AC-2}
  - send: {as: m, to: s1, delivery: immediate}
  - expect: {receipt: m, reason: delivered, rule: AC-3}
  - send: {as: ended, to: s3, kind: user_turn, delivery: immediate}
  - expect: {receipt: ended, reason: busy, rule: AC-1}
  - door: {session: s2, answer: draft, times: 2}
  - send: {as: turned_away, to: s2, kind: user_turn, delivery: immediate}
  - expect: {receipt: turned_away, reason: busy, rule: DOOR-1}
  - session: {name: s2, draft: false}
  - send: {as: put_off, to: s2, kind: user_turn, delivery: now}
  - expect: {receipt: put_off, reason: downgraded_busy, rule: DOOR-1}
  - drain
