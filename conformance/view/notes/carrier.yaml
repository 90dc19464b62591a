CARRY-1:
  why: Until the other machine has stored a message, this machine has the only copy that is sure to exist.
  fault: a stranger's refused mail held up the owner's.
  edges:
    - Each caller has a lane of its own for a session elsewhere.
    - After `unreachable` the message may have been filed. It is carried again under the same id.
    - While its machine is paced, OFF-2 says when a carry is due.
  before: |
    > inject call=1 machine=b delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
  right: |
    < carry call=1 message=m1
  wrong: |
    # It is left for a later pass, and no `slack_ms` is declared.
    < next_tick_ms=1000
    > tick now_ms=1000
    < carry call=1 message=m1

CARRY-2:
  why: The sender lets go of a message on `filed`, and carries it again when that answer is lost.
  edges:
    - The id is looked up first, so a repeat is `filed` even if the queue has filled up or the caller lost its rights.
    - The id is remembered after the message is delivered, and across a restart.
    - The local wake starts with no failures, whatever happened on the way.
  before: |
    > init queue_capacity=1
    > session state=busy
    > file call=1 message=m1
    < file_result call=1 outcome=filed
    > file call=2 message=m1
  right: |
    < file_result call=2 outcome=filed
    > session state=idle
    < offer call=1 messages=[m1]
  wrong: |
    # The queue is full, with this very message.
    < file_result call=2 outcome=refused

OFF-1:
  why: A laptop that is shut for a week is not broken, and its mail should be there when it opens.
  fault: an offline peer used up the retry budget.
  edges:
    - Failures from before stay counted. An `offline` answer neither adds to them nor clears them.
    - The record of a message that expires as `offline` gives its counted failures, which are often 0.
  before: |
    > init wake_attempts=2 remote_wake_lifetime_ms=1000
    > inject call=1 machine=b delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < carry call=1 message=m1
    > carry_result call=1 outcome=offline
    > tick now_ms=300000
    < carry call=2 message=m1
    > carry_result call=2 outcome=offline
  right: |
    < next_tick_ms=600000
    > tick now_ms=600000
    < carry call=3 message=m1
  wrong: |
    < expired message_id=m1 attempts=2 reason=failed

OFF-2:
  why: One answer tells for all of a machine's mail. A thousand waiting messages should cost the hub no more than one.
  fault: each message probed an offline machine by itself.
  edges:
    - Lanes are per session and caller, but pacing is per machine. Any lane's head can be the probe.
    - Pacing outlives a restart. A carry that a kill cuts off ends at the next start.
    - While carries from before the pacing are open, a probe may start but is not due.
  before: |
    > inject call=1 machine=b session_id=s1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < carry call=1 message=m1
    > carry_result call=1 outcome=offline now_ms=0
    > inject call=2 machine=b session_id=s2 delivery=after_turn now_ms=100000
    < receipt call=2 reason=queued message_id=m2
  right: |
    < next_tick_ms=300000
    > tick now_ms=300000
    < carry call=2 message=m1
  wrong: |
    < carry call=2 message=m2

OFF-3:
  why: A machine that is back may not stay for long, and its mail is late already.
  fault: mail trickled out when the peer returned.
  edges:
    - "`refused` by `machine` ends pacing as `filed` does. `refused` by `hub` need not."
    - Each lane still goes one carry at a time, and a message in a retry wait keeps it.
  before: |
    > inject call=1 machine=b delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < carry call=1 message=m1
    > inject call=2 machine=b delivery=after_turn
    < receipt call=2 reason=queued message_id=m2
    > carry_result call=1 outcome=offline
    > tick now_ms=300000
    < carry call=2 message=m1
    > carry_result call=2 outcome=filed
  right: |
    < carry call=3 message=m2
  wrong: |
    < next_tick_ms=600000
    > tick now_ms=600000
    < carry call=3 message=m2

OFF-4:
  why: A machine that is retired never comes back, and its mail would else be probed for ever.
  fault: mail for a retired machine waited for ever.
  edges:
    - One answer can expire many messages, not only the probe.
    - "`unreachable` and `refused` by `hub` do not reset the count, since the machine has not answered itself."
    - "With mail from day 0 and mail from day 10, the first expires on day 30, and the second from day 30 to day 40."
    - The time of the first `offline` answer outlives a restart.
  before: |
    > init offline_ceiling_ms=300000
    > inject call=1 machine=b delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < carry call=1 message=m1
    > carry_result call=1 outcome=offline now_ms=0
    > tick now_ms=300000
    < carry call=2 message=m1
    > carry_result call=2 outcome=offline
  right: |
    < expired message_id=m1 attempts=0 reason=offline
  wrong: |
    # The ceiling is inclusive.
    < next_tick_ms=600000

OFF-5:
  why: A sender that was down knows nothing of the weeks that it missed. The other machine may have been up all along.
  fault: a sender that had been down expired mail without asking.
  edges:
    - A step forward of the clock is the same case.
    - An expiry before the ceiling breaks OFF-4 instead.
  before: |
    > inject call=1 machine=b delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < carry call=1 message=m1
    > carry_result call=1 outcome=offline now_ms=0
    ! the node is killed
    # 31 days later.
    > init now_ms=2678400000
  right: |
    < carry call=1 message=m1
    > carry_result call=1 outcome=offline
    < expired message_id=m1 attempts=0 reason=offline
  wrong: |
    < expired message_id=m1 attempts=0 reason=offline
