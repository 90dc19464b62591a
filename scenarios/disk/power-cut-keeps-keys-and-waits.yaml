# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: power-cut-keeps-keys-and-waits
about: A key, and the count and wait of a retry, outlast a power cut.
needs: [disk, keys]
covers: [DISK-1]
steps:
  - door: {session: s1, answer: failed, times: 2}
  - send: {as: m, to: s1, key: k}
  - cut_power: a
  - send: {like: m}
  - inspect: a
  - advance: {by: first_retry}
  - cut_power: a
  - inspect: a
  - drain
