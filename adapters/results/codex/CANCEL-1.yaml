version: 1
id: codex-cancel-1
needs: [cancel]
machines: {a: {s1: idle, s2: busy}}
steps:
  - cancel: {id: no-such-message}
  - send: {as: done, to: s1}
  - await: {reached: done, rule: MSG-4}
  - cancel: {message: done}
  - expect: {cancel: done, outcome: too_late, rule: CANCEL-1}
  - send: {as: m, to: s2}
  - cancel: {message: m}
  - cancel: {message: m}
  - drain
