# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-from-another-machine
about: Mail that expires on its session's machine bounces there, and the bounce is carried home, retried and filed once.
needs: [bounce, carrier]
covers: [BOUNCE-1, BOUNCE-2]
params: {wake_attempts: 3, local_wake_lifetime_ms: 5s}
only_if: [local_wake_lifetime / last_retry <= 10000, wake_attempts > 2]
machines: {a: {s2: busy}, b: {s1: ended, s2: idle}}
steps:
  - send: {as: m, to: b/s1, notify: s2, bounce: true}
  - await: {notice: m, as: idle_notice, rule: IDLE-2}
  - await: {filed: idle_notice, rule: IDLE-4}
  - restart: b
  - hub: {to: a, does: refuse, times: 1}
  - await: {bounce: m, undelivered: failed, as: told, rule: BOUNCE-1}
  - await: {filed: told, rule: BOUNCE-2}
  - replay: {message: told}
  - drain
  - expect: {message: told, on: a, state: delivered, rule: BOUNCE-2}
