version: 1
failures:
- rule: MSG-4
  scenario: broken-turn-repeats-no-mail
  reason: >-
    After an interrupted turn Codex starts nothing from its queue, so even a
    message that is sent later waits for a turn that someone else starts.
- rule: QUEUE-3
  scenario: aborted-turn-releases-mail
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
- rule: QUEUE-3
  scenario: steer-across-restart
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
- rule: QUEUE-3
  scenario: steer-outlasts-broken-turns
  reason: >-
    When a turn is interrupted, the mail that waited behind it starts no new turn.
    For opencode, the same goes for a restart.
- rule: AC-3
  scenario: idle-after-broken-turn
  reason: >-
    After an interrupted turn, a message for the idle session is accepted and
    starts no turn.
- rule: KEEP-1
  scenario: steer-across-restart
  reason: >-
    A message that was steered into a turn is lost if Codex is killed before that
    turn's next model call. Queued mail is kept.
- rule: STEER-2
  scenario: steer-outlasts-broken-turns
  reason: >-
    A message that was steered into a turn is lost if that turn is interrupted
    before its next model call.
- rule: CANCEL-1
  scenario: cancel-across-restart
  reason: >-
    A second withdrawal of a message is answered as if the message were unknown.
    Nor can steer mail be withdrawn.
- rule: CANCEL-1
  scenario: cancel-frees-its-place
  reason: >-
    A second withdrawal of a message is answered as if the message were unknown.
    Nor can steer mail be withdrawn.
- rule: CANCEL-1
  scenario: cancel-in-any-order
  reason: >-
    A second withdrawal of a message is answered as if the message were unknown.
    Nor can steer mail be withdrawn.
- rule: CANCEL-1
  scenario: cancel-steer-mail
  reason: >-
    A second withdrawal of a message is answered as if the message were unknown.
    Nor can steer mail be withdrawn.
- rule: CANCEL-1
  scenario: cancel-waiting-mail
  reason: >-
    A second withdrawal of a message is answered as if the message were unknown.
    Nor can steer mail be withdrawn.
