# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: bounce-from-both-machines
about: When both machines give a message up, its sender gets one bounce, whichever comes first.
needs: [bounce, carrier]
covers: [BOUNCE-1, BOUNCE-2]
params: {wake_attempts: 2, local_wake_lifetime_ms: 1m, remote_wake_lifetime_ms: 5s, first_retry_ms: 2s}
only_if: [local_wake_lifetime / last_retry <= 10000, remote_wake_lifetime / last_retry <= 10000]
machines: {a: {s2: busy}, b: {s1: ended, s3: ended}}
steps:
  - network: {timeout: 1s}
  - hub: {to: b, does: lose_answer}
  - send: {as: m1, to: b/s1, from: s2, bounce: true}
  - await: {expired: m1, rule: WAKE-3}
  - advance: {by: local_wake_lifetime + remote_wake_lifetime + (wake_attempts + 2) * (last_retry + slack + 1s)}
  - network: {timeout: 2 * (b.local_wake_lifetime + (b.wake_attempts + 2) * (b.last_retry + b.slack))}
  - send: {as: m2, to: b/s3, from: s2, bounce: true}
  - await: {bounce: m2, as: told, rule: BOUNCE-1}
  - await: {filed: told, rule: BOUNCE-2}
  - restart: b
  - advance: {by: remote_wake_lifetime + 2 * wake_attempts * (local_wake_lifetime + (wake_attempts + 3) * (last_retry + slack))}
  - drain
