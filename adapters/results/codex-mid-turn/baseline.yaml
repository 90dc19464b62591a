version: 1
failures:
- rule: MSG-4
  scenario: broken-turns-lose-no-mail
  reason: >-
    A message that was steered into a turn is lost if that turn is interrupted
    before its next model call.
- rule: QUEUE-1
  scenario: queue-tool-call
  reason: >-
    The steering send puts the message into the running turn at its next model
    call, as it is meant to.
- rule: QUEUE-2
  scenario: broken-turn-keeps-order
  reason: >-
    A steered message is lost when its turn is interrupted, so the next message
    arrives in its place.
- rule: QUEUE-3
  scenario: aborted-turn-releases-mail
  reason: When a turn is interrupted, the mail that waited behind it starts no new turn.
