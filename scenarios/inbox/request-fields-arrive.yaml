# yaml-language-server: $schema=../../schemas/scenario.schema.json
id: request-fields-arrive
about: Source and importance arrive as given, whether the message is delivered, queued or downgraded.
needs: [inbox]
covers: [REQ-3]
only_if: [queue_capacity >= 3]
steps:
  - send: {to: s1, delivery: now, source: " CI/Nightly \u00e9 ", importance: high}
  - send: {to: s1, source: pager, importance: low}
  - send: {to: s1, delivery: now, source: review, importance: high}
  - send: {as: defaults, to: s1}
  - turns: s1
  - await: {reached: defaults, rule: MSG-4}
