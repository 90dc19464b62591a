version: 1
failures:
- rule: MSG-4
  scenario: text-whitespace
  reason: >-
    A message of white space alone is accepted, but starts no turn and never
    reaches the model.
