version: 1
id: codex-keep-1
needs: [steer, restart]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, steer: true}
  - restart: a
  - busy: s1
  - drain
