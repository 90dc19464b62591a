version: 1
failures:
- rule: MSG-4
  scenario: text-whitespace
  reason: >-
    A message of white space alone is accepted, but starts no turn and never
    reaches the model.
- rule: QUEUE-1
  scenario: queue-tool-call
  reason: >-
    The steering send puts the message into the running turn at its next model
    call, as it is meant to.
