# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: sender-is-named
about: A message names the session that its request named, in every mode, and no other message names one.
needs: [sender]
uses: [steer]
covers: [FROM-1]
only_if: [queue_capacity >= 5]
machines: {a: {s1: idle, s2: idle, s3: idle}}
steps:
  - send: {to: s1, delivery: now, from: s2}
  - send: {to: s1, from: s3}
  - send: {to: s1}
  - send: {to: s1, delivery: now, from: s1}
  - send: {to: s1, set: {from: null}}
  - send: {to: s1, from: s2, steer: true}
  - tool_call: s1
  - turns: s1
  - send: {to: s1, delivery: immediate}
  - send: {as: last, to: s3, delivery: immediate, from: s2}
  - await: {reached: last, rule: AC-3}
