WAKE-1:
  why: The retry budget is for a door that is broken. A session that is only at work must not use it up.
  fault: a long turn used up the retry budget.
  edges:
    - "`busy`, `draft`, `unknown` and `offline` count nothing, nor does an attempt that a kill cuts off."
    - A failed offer of several messages counts once for each.
    - An ended session is still offered its mail. Those failures are what make the wake expire.
  before: |
    > init wake_attempts=2 local_wake_lifetime_ms=1000
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=failed
    > tick now_ms=2000
    < offer call=2 messages=[m1]
    > offer_result call=2 outcome=busy
  right: |
    < nothing
  wrong: |
    < expired message_id=m1 attempts=2 reason=failed

WAKE-2:
  why: Doubling waits get past a short fault quickly, and do not hammer a door or a hub that stays down.
  edges:
    - "`wait(n)` is `min(first_retry_ms * 2^(n-1), last_retry_ms)`. Mind the overflow at large n."
    - The wait runs from the answer, not from the start of the attempt.
    - Every reply replaces the timer, so each one must give `next_tick_ms` again.
    - A step back of the clock voids "not sooner" (CLOCK-1), and pacing replaces the wait (OFF-2).
  before: |
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=failed now_ms=0
    > tick now_ms=2000
    < offer call=2 messages=[m1]
    > offer_result call=2 outcome=failed
  right: |
    < next_tick_ms=6000
    > tick now_ms=6000
    < offer call=3 messages=[m1]
  wrong: |
    # The wait did not double.
    < next_tick_ms=4000
    > tick now_ms=4000
    < offer call=3 messages=[m1]

WAKE-3:
  why: >-
    A count alone gives up during a short outage. An age alone gives up on mail that was hardly tried, as after a
    laptop's sleep.
  edges:
    - A wake expires only on a failure. No timer expires it.
    - The age runs from the first counted failure, not from the filing.
    - With the defaults a local wake expires on its 14th failure, at 2,010 s, and a remote one on its 872nd, at 259,410 s.
  before: |
    > init wake_attempts=2 local_wake_lifetime_ms=5000
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=failed now_ms=0
    > tick now_ms=2000
    < offer call=2 messages=[m1]
    > offer_result call=2 outcome=failed
  right: |
    > tick now_ms=6000
    < offer call=3 messages=[m1]
    > offer_result call=3 outcome=failed
    < expired message_id=m1 attempts=3 reason=failed
  wrong: |
    # Enough failures, but the first is only 2 s old.
    < expired message_id=m1 attempts=2 reason=failed

WAKE-4:
  why: Giving up on waking a session is no reason to lose its mail, and someone has to be able to see what happened.
  edges:
    - "`expired` is said once, and not again after a restart."
    - "`read` still returns the message, and `inspect` keeps its record."
    - The next message in its lane becomes the head.
  before: |
    > init wake_attempts=2 local_wake_lifetime_ms=1000
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=failed
    > tick now_ms=2000
    < offer call=2 messages=[m1]
    > offer_result call=2 outcome=failed
    < expired message_id=m1 attempts=2 reason=failed
    > session state=idle
  right: |
    < nothing
    > read call=2
    < mail call=2 messages=[m1]
  wrong: |
    < offer call=3 messages=[m1]

READ-1:
  why: A session can fetch its mail when its door does not work, and must not get any of it twice that way.
  edges:
    - A message in an open offer may be on its way in, so `read` leaves it out.
    - Unconfirmed messages are returned, and so are user turns that have expired.
    - "`inspect` changes nothing, so its reply holds no other output."
  before: |
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > read call=2
  right: |
    < mail call=2 messages=[]
    > offer_result call=1 outcome=failed
    > read call=3
    < mail call=3 messages=[m1]
  wrong: |
    # Its offer is still open.
    < mail call=2 messages=[m1]

READ-2:
  why: Later messages refer to earlier ones, however they are fetched.
  edges:
    - Expired and unconfirmed messages keep their place.
    - A message carried in takes its place when it is filed here, not when it was sent.
    - Ids are no order. `m10` sorts before `m9`.
  before: |
    > session state=busy
    > inject call=9 delivery=after_turn
    < receipt call=9 reason=queued message_id=m9
    > inject call=10 delivery=after_turn
    < receipt call=10 reason=queued message_id=m10
    > read call=11
  right: |
    < mail call=11 messages=[m9,m10]
  wrong: |
    < mail call=11 messages=[m10,m9]

DOOR-1:
  why: A session can start a turn just as an offer is made. The door knows better than the node's last news.
  edges:
    - The message is filed at the answer, so it queues behind mail that came meanwhile, and can find the queue full.
    - After `failed`, a downgraded message waits `wait(1)`. After `busy` it has no failure and no wait.
  before: |
    > inject call=1 delivery=immediate
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=busy
  right: |
    < receipt call=1 accepted=false reason=busy
  wrong: |
    < receipt call=1 accepted=true reason=downgraded_busy message_id=m1

CLOCK-1:
  why: Deadlines are stored as wall-clock times. A clock that is set back by a day would else stall the mail for a day.
  edges:
    - A `tick` follows each step, and that is where the node can see it.
    - The clock can step while the node is down, so look for deadlines that are too far off at `init` too.
  before: |
    > inject call=1 delivery=after_turn now_ms=3600000
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=failed
    < next_tick_ms=3602000
    ! the clock steps now_ms=0
    > tick
  right: |
    < next_tick_ms=300000
    > tick now_ms=300000
    < offer call=2 messages=[m1]
  wrong: |
    < next_tick_ms=3602000
    > tick now_ms=3602000
    < offer call=2 messages=[m1]
