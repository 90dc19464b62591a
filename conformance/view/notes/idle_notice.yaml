IDLE-1:
  why: Each notice starts a turn in the subscriber, which takes it to mean that one piece of work is done.
  fault: one idle event was announced twice.
  edges:
    - The sending machine holds the subscription until a carry is answered `filed`, even after the wake expires.
    - A subscription settles without a notice if one for its message is already filed on that machine.
    - That a subscription is settled outlives a restart.
  before: |
    > session session_id=s2 state=busy
    > inject call=1 delivery=after_turn notify_when_idle=true from=s2
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=ok
    > session state=busy
    > session state=idle
    < noticed message_id=n1 in_reply_to=m1 notice=idle
    > session state=ended
  right: |
    < nothing
  wrong: |
    < noticed message_id=n2 in_reply_to=m1 notice=ended

IDLE-2:
  why: The subscriber waits in place of polling. An early notice misleads it, and a missing one leaves it waiting.
  edges:
    - A receiver that has already ended gives `ended` at once.
    - After an unconfirmed offer, or a `read` while idle, `idle` may follow the next turn but is not due.
    - The lifetime needs a timer of its own in `next_tick_ms`.
  before: |
    > session session_id=s2 state=busy
    > inject call=1 delivery=after_turn notify_when_idle=true from=s2
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
  right: |
    > offer_result call=1 outcome=ok
    > session state=busy
    > session state=idle
    < noticed message_id=n1 in_reply_to=m1 notice=idle
  wrong: |
    # The receiver is idle, but has not worked yet.
    < noticed message_id=n1 in_reply_to=m1 notice=idle

IDLE-3:
  why: The subscriber would look for an answer to a message that the receiver has not even seen.
  fault: the idle notice was for the turn before.
  edges:
    - A message that is read during a turn has reached that turn.
    - The early notice is true by IDLE-2, and settles the subscription. No second one follows.
  before: |
    > session session_id=s2 state=busy
    > session state=busy
    > inject call=1 delivery=after_turn notify_when_idle=true from=s2
    < receipt call=1 reason=queued message_id=m1
    > session state=idle
    < offer call=1 messages=[m1]
  right: |
    > offer_result call=1 outcome=ok
    > session state=busy
    > session state=idle
    < noticed message_id=n1 in_reply_to=m1 notice=idle
  wrong: |
    < noticed message_id=n1 in_reply_to=m1 notice=idle

IDLE-4:
  why: The subscriber can be busy or offline like any receiver, and a notice that is refused has no sender to tell.
  edges:
    - After `unreachable` both machines can hold one subscription, and each makes a notice. Only the first is filed.
    - A notice needs no authorisation, and counts towards `queue_capacity` for the mail that follows.
    - "`noticed` is said only by the machine that makes the notice."
  before: |
    > init queue_capacity=1
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    > file call=2 message=n1 kind=notice in_reply_to=m9 notice=idle
  right: |
    < file_result call=2 outcome=filed
    > session state=idle
    < offer call=1 messages=[m1,n1]
  wrong: |
    # The queue is full.
    < file_result call=2 outcome=refused
