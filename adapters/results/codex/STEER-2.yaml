version: 1
id: codex-steer-2
needs: [steer]
machines: {a: {s1: busy, s2: busy}}
steps:
  - send: {as: m1, to: s1, steer: true}
  - send: {as: m2, to: s2, steer: true}
  - session: {name: s1, turn_end: aborted}
  - session: {name: s2, turn_end: error}
  - advance: {by: slack + 1ms}
  - drain
  - expect: {that: offers(m1) + offers(m2) == 2, rule: STEER-2}
