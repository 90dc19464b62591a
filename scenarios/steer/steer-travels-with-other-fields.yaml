# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: steer-travels-with-other-fields
about: A carried message still steers when it has a deadline, a subscription and a bounce, and the turn that it enters counts.
needs: [steer, carrier]
uses: [deadline, idle_notice, bounce]
covers: [STEER-1]
machines: {a: {s2: busy}, b: {s1: busy}}
steps:
  - door: {session: b/s1, silent: true}
  - send: {as: m, to: b/s1, steer: true, expires_in: 1h + 8 * slack, notify: s2, bounce: true}
  - await: {filed: m, rule: CARRY-1}
  - tool_call: b/s1
  - expect: {session: b/s1, reached: [m], rule: STEER-1}
  - idle: b/s1
  - advance: {by: slack + 1ms}
  - drain
