# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: sender-across-restart
about: A restart keeps `from`.
needs: [sender, restart]
covers: [FROM-1]
only_if: [queue_capacity >= 2]
machines: {a: {s1: busy, s2: idle}}
steps:
  - send: {as: m, to: s1, from: s2}
  - send: {to: s1}
  - restart: a
  - drain
