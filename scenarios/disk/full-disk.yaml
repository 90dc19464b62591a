# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: full-disk
about: A request that meets a full disk is rejected, or ends the node, or is really kept.
needs: [disk, keys]
covers: [DISK-3]
machines: {a: {s1: busy}}
steps:
  - send: {as: earlier, to: s1}
  - strike: {to: s1, with: full_disk}
  - turns: s1
  - expect: {message: earlier, state: delivered, rule: DISK-3}
