# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: sender-with-notices
about: A request that names its sender for a notice's sake has `from` too, and so has a user turn.
needs: [sender, idle_notice]
uses: [user_turn, bounce]
covers: [FROM-1]
only_if: [queue_capacity >= 3]
machines: {a: {s1: busy, s2: idle}}
steps:
  - send: {as: m, to: s1, notify: s2}
  - send: {to: s1, from: s2, bounce: true}
  - send: {to: s1, from: s2, kind: user_turn}
  - drain
