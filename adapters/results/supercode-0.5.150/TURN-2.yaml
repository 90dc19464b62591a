version: 1
id: supercode-0.5.150-turn-2
only_if: [wake_attempts >= 3]
machines: {a: {s1: idle}}
steps:
  - send: {as: t, to: s1}
  - await: {offer: t, outcome: failed, nth: 2, rule: TURN-2}
