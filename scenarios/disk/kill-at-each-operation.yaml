# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: kill-at-each-operation
about: A kill at any file operation of a request loses no earlier mail, and the repeat leaves one message.
needs: [disk, keys]
covers: [DISK-2]
machines: {a: {s1: busy}}
steps:
  - send: {as: earlier, to: s1}
  - strike: {to: s1, with: kill}
  - turns: s1
  - expect: {message: earlier, state: delivered, rule: DISK-2}
