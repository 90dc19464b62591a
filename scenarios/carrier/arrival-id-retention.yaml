# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: arrival-id-retention
about: An id is known to the last millisecond of its retention. After that, a copy may count as new.
needs: [carrier]
covers: [CARRY-2, MSG-2]
only_if: [filed_id_retention >= 1m]
machines: {b: {s1: idle, s2: idle}}
steps:
  # Two ids, since a copy might renew the one that it has.
  - file: {as: m1, to: s1}
  - file: {as: m2, to: s2}
  - turns: s1
  - turns: s2
  - advance: {to: m1 + filed_id_retention - 1ms}
  - replay: {message: m1}
  - advance: {by: 1ms}
  - tick: b
  - replay: {message: m2}
  - advance: {by: slack + 1ms}
  - expect: {that: offers(m1) + offers(m2) == 2, rule: CARRY-2}
  - replay: {message: m2}
  - drain
