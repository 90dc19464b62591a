version: 1
failures:
- rule: MSG-2
  scenario: read-ends-wakes
  reason: >-
    A message that the session has read, or that went in beside one that failed, is
    offered to its pane again.
- rule: MSG-2
  scenario: turn-retried-and-read
  reason: >-
    A message that the session has read, or that went in beside one that failed, is
    offered to its pane again.
- rule: READ-1
  scenario: read-skips-open-offer
  reason: >-
    A read returns a message that is being typed into the pane, and never a user
    turn.
- rule: READ-2
  scenario: finished-mail-takes-no-room
  reason: >-
    A read sorts by the clock and then by id, so mail filed in one millisecond, or
    around a step back, comes out of order.
- rule: READ-2
  scenario: restart-keeps-backlog
  reason: >-
    A read sorts by the clock and then by id, so mail filed in one millisecond, or
    around a step back, comes out of order.
- rule: CLOCK-1
  scenario: clock-back-during-retry
  reason: When the clock steps back, a retry or probe waits for the clock to catch up.
- rule: CLOCK-1
  scenario: offline-clock-steps
  reason: When the clock steps back, a retry or probe waits for the clock to catch up.
- rule: OFF-2
  scenario: offline-ceiling-all-mail
  reason: >-
    Each message keeps its own offline wait, so new mail for an offline machine
    adds a probe.
- rule: OFF-2
  scenario: offline-one-probe-then-flush
  reason: >-
    Each message keeps its own offline wait, so new mail for an offline machine
    adds a probe.
- rule: OFF-2
  scenario: offline-probe-on-the-dot
  reason: >-
    Each message keeps its own offline wait, so new mail for an offline machine
    adds a probe.
- rule: OFF-2
  scenario: offline-slow-probe
  reason: >-
    Each message keeps its own offline wait, so new mail for an offline machine
    adds a probe.
- rule: OFF-2
  scenario: rough-network
  reason: >-
    Each message keeps its own offline wait, so new mail for an offline machine
    adds a probe.
- rule: OFF-3
  scenario: offline-one-probe-then-flush
  reason: >-
    When a machine answers again, the rest of its mail still sits out its own
    offline wait.
- rule: OFF-3
  scenario: rough-network
  reason: >-
    When a machine answers again, the rest of its mail still sits out its own
    offline wait.
- rule: OFF-4
  scenario: offline-ceiling-all-mail
  reason: Mail for a machine that stays offline never expires.
- rule: OFF-4
  scenario: offline-ceiling-on-the-dot
  reason: Mail for a machine that stays offline never expires.
- rule: OFF-4
  scenario: offline-ceiling-survives-hub-trouble
  reason: Mail for a machine that stays offline never expires.
- rule: OFF-4
  scenario: offline-ceiling
  reason: Mail for a machine that stays offline never expires.
- rule: IDLE-2
  scenario: notice-from-both-machines
  reason: >-
    The sender's machine holds no subscription, so no `expired` notice comes for a
    message that it never got carried.
- rule: IDLE-2
  scenario: notice-outlives-failed-carry
  reason: >-
    The sender's machine holds no subscription, so no `expired` notice comes for a
    message that it never got carried.
- rule: IDLE-3
  scenario: notice-not-for-other-turn
  reason: "`idle` is said after any turn that follows the filing, even one that the message never reached."
- rule: IDLE-4
  scenario: notice-arrives-once
  reason: >-
    A notice for another machine is sent once, with no pacing or retry, one for an
    ended session is filed without a wake, and a second about the same message is
    filed too.
- rule: IDLE-4
  scenario: notice-for-offline-machine
  reason: >-
    A notice for another machine is sent once, with no pacing or retry, one for an
    ended session is filed without a wake, and a second about the same message is
    filed too.
- rule: IDLE-4
  scenario: notice-from-another-machine
  reason: >-
    A notice for another machine is sent once, with no pacing or retry, one for an
    ended session is filed without a wake, and a second about the same message is
    filed too.
- rule: IDLE-4
  scenario: notice-retried-and-expired
  reason: >-
    A notice for another machine is sent once, with no pacing or retry, one for an
    ended session is filed without a wake, and a second about the same message is
    filed too.
- rule: TURN-2
  scenario: turn-keeps-its-wait
  reason: >-
    A user turn has no wake, so it is tried on every pass while its session runs,
    never while it has ended, and never expires.
- rule: TURN-2
  scenario: turn-outlasts-session
  reason: >-
    A user turn has no wake, so it is tried on every pass while its session runs,
    never while it has ended, and never expires.
