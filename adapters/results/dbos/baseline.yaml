version: 1
failures:
- rule: KEY-1
  scenario: key-conflict-changes-nothing
  reason: Another text under a key that is in use gets no refusal, and is dropped.
- rule: KEY-1
  scenario: key-conflict
  reason: Another text under a key that is in use gets no refusal, and is dropped.
