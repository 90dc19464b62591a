version: 1
failures:
- rule: QUEUE-2
  scenario: broken-turn-keeps-order
  reason: >-
    After an interrupted turn, a new message starts a turn at once, ahead of the
    mail that still waits.
- rule: QUEUE-3
  scenario: aborted-turn-releases-mail
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
- rule: QUEUE-3
  scenario: steer-outlasts-broken-turns
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
