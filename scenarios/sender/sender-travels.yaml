# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: sender-travels
about: "`from` names the sender's machine, in a carry, in its retry and on the other side."
needs: [sender, carrier]
covers: [FROM-1]
only_if: [wake_attempts > 2, queue_capacity >= 3]
machines: {a: {s2: idle}, b: {s1: busy, s2: idle, s3: ended}}
steps:
  - hub: {does: refuse, times: 1}
  - send: {as: m, to: b/s1, from: s2}
  - send: {as: plain, to: b/s1}
  - restart: a
  - await: {filed: plain, rule: CARRY-1}
  - file: {to: b/s1, from: far/s9}
  - file: {to: b/s3, from: a/s2}
  - read: b/s3
  - send: {to: b/s2, from: s2}
  - restart: b
  - drain
