version: 1
id: supercode-0.5.150-turn-2
needs: [user_turn]
only_if: [wake_attempts >= 3]
machines: {a: {s1: idle}}
steps:
  - door: {session: s1, answer: failed}
  - send: {as: t, to: s1, kind: user_turn}
  - await: {offer: t, outcome: failed, nth: 2, rule: TURN-2}
