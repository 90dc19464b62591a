version: 1
failures:
- rule: QUEUE-3
  scenario: aborted-turn-releases-mail
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
- rule: QUEUE-3
  scenario: keep-each-sessions-mail
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
- rule: QUEUE-3
  scenario: keep-waiting-mail
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
- rule: QUEUE-3
  scenario: steer-outlasts-broken-turns
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
- rule: KEY-1
  scenario: key-conflict
  reason: >-
    Another text under a key is refused, but `now` and `after_turn` are one mode to
    opencode, so a change between them is not.
