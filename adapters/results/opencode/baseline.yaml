version: 1
failures:
- rule: QUEUE-3
  scenario: aborted-turn-releases-mail
  reason: When a turn is interrupted, the mail that waited behind it starts no new turn.
