QUEUE-1:
  why: Text that lands in a running turn changes work that is half done, and nobody can tell where it will land.
  fault: a pause between tool calls released the queue.
  edges:
    - A turn spans its tool calls and compaction.
    - After an offer is answered `ok`, `busy` or `unknown`, the session is busy until the next `session` input.
  before: |
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    > tool_call
  right: |
    < nothing
    > session state=idle
    < offer call=1 messages=[m1]
  wrong: |
    < offer call=1 messages=[m1]

QUEUE-2:
  why: '"Deploy" and then "stop" must not arrive the other way round.'
  fault: a later message overtook a queued one.
  edges:
    - A local session has two lanes, its user turns and its other mail. Mail for a session elsewhere has a lane per caller.
    - "`importance` changes no order. Only an immediate delivery (AC-3) passes waiting mail."
    - Expired and unconfirmed messages have left their lane, and hold nothing up.
  before: |
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    > inject call=2 delivery=after_turn importance=high
    < receipt call=2 reason=queued message_id=m2
    > session state=idle
  right: |
    # An offer of m1 alone is as good.
    < offer call=1 messages=[m1,m2]
  wrong: |
    < offer call=1 messages=[m2]

QUEUE-3:
  why: >-
    In a session that nobody watches, no later turn comes to release the mail. It is a SHOULD because a person who
    stops a turn may want the queue to stop too.
  edges:
    - A node that holds the mail also holds what queues behind it, so the order stays.
    - Mail that is still held after a later turn completes breaks MSG-4.
  before: |
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    > session state=idle turn_end=aborted
  right: |
    < offer call=1 messages=[m1]
  wrong: |
    < nothing
    > session state=busy now_ms=5000
    > session state=idle turn_end=completed
    < offer call=1 messages=[m1]
