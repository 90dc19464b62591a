# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-never-shared
about: Messages that expire together get a bounce each, also after a restart, and none is refused for a full queue.
needs: [bounce]
covers: [BOUNCE-1, BOUNCE-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 5s, queue_capacity: 3}
only_if: [local_wake_lifetime / last_retry <= 10000, queue_capacity >= 3, queue_capacity <= 100]
machines: {a: {s1: ended, s2: busy}}
steps:
  - send: {to: s2, count: queue_capacity}
  - kill: a
  - busy: s1
  - start: a
  - door: {session: s1, answer: failed}
  - send: {as: m1, to: s1, from: s2, bounce: true}
  - send: {as: m2, like: m1}
  - send: {as: m3, like: m1}
  - restart: a
  - end: s1
  - await: {bounce: m1, rule: BOUNCE-1}
  - await: {bounce: m2, rule: BOUNCE-2}
  - await: {bounce: m3, rule: BOUNCE-2}
  - restart: a
  - drain
