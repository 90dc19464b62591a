# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: arrival-gets-fresh-wake
about: A message that arrives after many failed carries gets the receiver's own attempts and local lifetime.
needs: [carrier]
covers: [CARRY-2, WAKE-3]
params: {wake_attempts: 3, local_wake_lifetime_ms: 20s}
only_if: [wake_attempts > 2, local_wake_lifetime / last_retry <= 10000]
machines: {a: {}, b: {s1: ended}}
clocks: {b: 5h}
steps:
  - hub: {does: unreachable, times: 2}
  - send: {as: m, to: b/s1}
  - await: {filed: m, rule: WAKE-2}
  - await: {offer: m, outcome: failed, rule: CARRY-2}
  # A second copy neither hastens the retry nor renews the wake.
  - advance: {by: b.first_retry / 2}
  - replay: {message: m}
  - advance: {by: b.local_wake_lifetime + (b.wake_attempts + 1) * (b.last_retry + b.slack)}
  - expect: {message: m, on: b, state: expired, rule: WAKE-3}
  - replay: {message: m}
  - idle: b/s1
  - advance: {by: b.slack + 1ms}
  - read: b/s1
