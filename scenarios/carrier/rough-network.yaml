# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: rough-network
about: Over a slow network that loses and repeats datagrams, and is cut each way in turn, the rules still hold.
needs: [carrier]
covers: [CARRY-1, CARRY-2]
seed: 7
only_if: [queue_capacity >= 4, last_retry >= 1s]
machines: {a: {s1: idle}, b: {s1: idle}, c: {}}
clocks: {b: 3h, c: -90s}
steps:
  - door: {session: b/s1, turn: 2s}
  - network: {latency: 40ms, jitter: 400ms, loss: 15, duplicate: 20, timeout: 5s}
  - send: {to: b/s1, count: 2}
  - send: {via: c, to: b/s1, count: 2}
  - cut: {from: b, to: hub}
  - send: {via: b, to: a/s1}
  - advance: {by: 20s}
  - partition: b
  - advance: {by: 20s}
  - repair: b
  - power_off: hub
  - advance: {by: 20s}
  - power_on: hub
  - drain
