WIRE-1:
  why: >-
    Simulated time stands still until the node replies. Without one reply to each input, nothing else can be judged.
  edges:
    - A reply with nothing to say is still a line, with an empty `outputs`.
    - Logs go to standard error. Anything else on standard output is taken for a reply.
    - "`file`, `read` and `inspect` are answered in their own reply. A call number is used once per process."
    - After a breach nothing more is judged on that machine.
  before: |
    > inject call=1 delivery=after_turn
  right: |
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
  wrong: |
    # A log line on standard output is no reply.
    < "got a request"

MSG-1:
  why: >-
    A sender acts on its receipt. It sends a rejected message again, and stops watching a delivered one.
  fault: success was reported, and the model never got the text.
  edges:
    - A message has reached its session once an offer of it is answered `ok`, or a `read` returns it.
    - Without `wake` it has reached its session once offered, so `delivered` can follow the offer in one reply.
  before: |
    > inject call=1 delivery=now
  right: |
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=ok
    < receipt call=1 reason=delivered message_id=m1
  wrong: |
    # Nothing was offered.
    < receipt call=1 reason=delivered message_id=m1

MSG-2:
  why: An agent does what a message asks each time that it sees it.
  edges:
    - "`read` counts too: mail that was read is not offered, and mail that was delivered is not read."
    - After `busy`, `draft` or `failed` the message has not reached its session, and is offered again.
  before: |
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=ok
    > session state=idle
  right: |
    < nothing
  wrong: |
    # It was left in the queue.
    < offer call=2 messages=[m1]

MSG-3:
  why: Messages hold code, patches and commands, in which white space and every other byte has meaning.
  edges:
    - Nothing is trimmed, normalised or cut, and line ends stay as they are.
    - A runtime that wraps the text in an envelope of its own reports it unwrapped.
  before: |
    > inject call=1 delivery=after_turn text="  pass\n"
    < receipt call=1 reason=queued message_id=m1
  right: |
    < offer call=1 messages=[m1] text="  pass\n"
  wrong: |
    < offer call=1 messages=[m1] text="pass"

MSG-4:
  why: Nobody is there to type. Mail that waits for the next prompt waits for ever.
  fault: mail taken during a turn started no turn afterwards, and an aborted turn dropped the mail behind it.
  edges:
    - '"At once" means before the clock moves on by more than `slack_ms`: in this reply, or in a tick asked for now.'
    - A retry wait (WAKE-2), an open offer (QUEUE-1) or a draft (TURN-1) puts the offer off.
    - Holding mail after an aborted turn breaks QUEUE-3 alone. Losing it breaks this rule.
  before: |
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    > session state=idle
  right: |
    < offer call=1 messages=[m1]
  wrong: |
    < nothing
