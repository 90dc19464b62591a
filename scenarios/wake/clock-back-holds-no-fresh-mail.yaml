# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: clock-back-holds-no-fresh-mail
about: A step back does not put off mail that never failed, and forgets no key.
needs: [wake, keys]
uses: [now]
covers: [AC-5, MSG-4]
only_if: [key_retention >= 1m]
steps:
  - send: {as: done, to: s1, delivery: now, key: k}
  - send: {as: m, to: s1}
  - step_clock: {machine: a, by: -2 days}
  - send: {as: again, like: done}
  - expect: {receipt: again, same_as: done, rule: AC-5}
  - idle: s1
  - await: {reached: m, within: 0, rule: MSG-4}
