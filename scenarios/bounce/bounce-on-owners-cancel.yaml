# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-on-owners-cancel
about: Mail that its session's owner withdraws bounces once, and that bounce cannot be cancelled.
needs: [bounce, cancel, auth]
covers: [BOUNCE-1, CANCEL-1]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000]
machines: {a: {s1: {state: busy, allow: [ci]}, s2: {state: busy, owner: ci}}}
steps:
  - send: {as: m, to: s1, caller: ci, notify: s2, bounce: true}
  - cancel: {message: m, caller: eve}
  - cancel: {message: m, caller: ops}
  - await: {bounce: m, undelivered: cancelled, as: told, within: 0, rule: BOUNCE-1}
  - cancel: {message: m, caller: ops}
  - cancel: {message: told, caller: ci}
  - expect: {cancel: told, outcome: unknown_message, rule: CANCEL-1}
  - end: s1
  - send: {as: old, to: s1, caller: ci, from: s2, bounce: true}
  - await: {bounce: old, undelivered: failed, rule: BOUNCE-1}
  - cancel: {message: old, caller: ops}
  - drain
  - expect: {that: bounces(m) + bounces(old) + notices(m) == 2, rule: BOUNCE-1}
