# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: torn-write
about: A write that a kill cuts short stops no start, and spoils no record before or after it.
needs: [disk, keys]
covers: [DISK-2]
machines: {a: {s1: busy}}
steps:
  - send: {as: earlier, to: s1}
  - strike: {to: s1, with: torn_write}
  - turns: s1
  - expect: {message: earlier, state: delivered, rule: DISK-2}
