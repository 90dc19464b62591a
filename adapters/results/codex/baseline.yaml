version: 1
failures:
- rule: MSG-4
  scenario: broken-turn-repeats-no-mail
  reason: >-
    After an interrupted turn Codex starts nothing from its queue, so even a
    message that is sent later waits for a turn that someone else starts.
- rule: QUEUE-3
  scenario: aborted-turn-releases-mail
  reason: When a turn is interrupted, the mail that waited behind it starts no new turn.
