KEEP-1:
  why: A runtime is restarted for every upgrade. A sender whose mail was accepted has no reason to send it again.
  edges:
    - The harness kills only while no call is open. A kill at any point belongs to `durable`.
    - Without `wake`, the kill ends each running turn as `aborted`, and `init` reports the session idle.
    - A counter that starts again at 1 gives an old id to a new message.
  before: |
    > init
    < ready profiles=[queue] features=[restart]
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    ! the node is killed
    > init state=idle
  right: |
    < offer call=1 messages=[m1]
  wrong: |
    # m1 is lost, so later mail goes first.
    > inject call=2 delivery=after_turn
    < receipt call=2 reason=queued message_id=m2
    < offer call=1 messages=[m2]

STEER-1:
  why: >-
    "Stop, wrong branch" is of no use after the turn. Between two steps the model can take it in, and no tool is cut off.
  edges:
    - The offer is in the reply to the `tool_call` itself. Slack does not put it off.
    - Steer mail passes other mail that has waited longer, and takes none of it along.
    - A user turn never steers.
  before: |
    > init
    < ready features=[steer]
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    > inject call=2 delivery=after_turn steer=true
    < receipt call=2 reason=queued message_id=m2
    > tool_call
  right: |
    < offer call=1 messages=[m2]
  wrong: |
    < nothing

STEER-2:
  why: The sender cannot know whether the turn has another step. Mail that just misses the last one must not be stranded.
  edges:
    - However the turn ends, the steer mail is then due like other mail.
    - Steer mail keeps its own order. Between it and other mail, any order will do.
    - A carry has `steer` as the request had it.
  before: |
    > init
    < ready features=[steer]
    > session state=busy
    > inject call=1 delivery=after_turn steer=true
    < receipt call=1 reason=queued message_id=m1
    > session state=idle
  right: |
    < offer call=1 messages=[m1]
  wrong: |
    # It waits for a tool call that may never come.
    < nothing

CANCEL-1:
  why: >-
    A caller that hears `cancelled` may send something else in the message's place. So that word must mean that the
    message has not arrived, and never will.
  edges:
    - Someone who may not withdraw a message learns nothing of it, and gets `unknown_message`.
    - One carry that was answered `unreachable`, or cut off by a kill, makes the outcome `unconfirmed` for good.
    - A second `cancel` gets the outcome of the one that withdrew the message.
  before: |
    > init
    < ready features=[cancel]
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > cancel call=2 message_id=m1
  right: |
    < cancel_result call=2 outcome=in_flight
  wrong: |
    # The door may yet answer ok.
    < cancel_result call=2 outcome=cancelled

CANCEL-2:
  why: An instruction that was taken back must not turn up later, and must not hold up the mail behind it.
  edges:
    - The message's key stays in use, so a late retry of its request does not bring it back.
    - Its subscription ends without a notice.
    - A withdrawal outlives a restart, for a node that keeps its mail across one.
  before: |
    > init
    < ready features=[cancel]
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    > cancel call=2 message_id=m1
    < cancel_result call=2 outcome=cancelled
    > session state=idle
  right: |
    < nothing
  wrong: |
    < offer call=1 messages=[m1]

TTL-1:
  why: '"Deploy before the freeze" does harm when it arrives after the freeze.'
  edges:
    - The deadline itself is too late, and slack does not move it.
    - An attempt that began in time may end after the deadline, and still get the message through.
    - A carry has the time that is left, not the time that the request gave.
  before: |
    > init
    < ready features=[deadline]
    > session state=busy
    > inject call=1 delivery=after_turn expires_in_ms=10000 now_ms=0
    < receipt call=1 reason=queued message_id=m1
    > session state=idle now_ms=10000
  right: |
    < stale message_id=m1 at_ms=10000
  wrong: |
    < offer call=1 messages=[m1]

TTL-2:
  why: Mail that can no longer be delivered must give up its place, and its loss must be on record.
  edges:
    - The deadline needs a timer of its own in `next_tick_ms`, also for expired and unconfirmed mail.
    - If a failure would expire a message that is past its deadline, it goes stale instead.
    - Once `stale` is said, no step back of the clock undoes it.
  before: |
    > init
    < ready features=[deadline]
    > session state=busy
    > inject call=1 delivery=after_turn expires_in_ms=10000 now_ms=0
    < receipt call=1 reason=queued message_id=m1
    > tick now_ms=10000
  right: |
    < stale message_id=m1 at_ms=10000
  wrong: |
    < nothing

BOUNCE-1:
  why: A session that has handed off work cannot poll. Without a bounce it takes silence for success.
  edges:
    - A message that expires and later goes stale bounces once, for the expiry.
    - A caller that withdraws its own message gets no bounce. If the session's owner withdraws it, there is one.
    - A message whose carry went unanswered can bounce, and have arrived all the same.
  before: |
    > init
    < ready features=[bounce]
    > session session_id=s2 state=busy
    > inject call=1 delivery=after_turn notify_undelivered=true from=s2
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=unknown
  right: |
    < noticed message_id=n1 in_reply_to=m1 notice=expired undelivered=unconfirmed
  wrong: |
    < nothing

BOUNCE-2:
  why: A bounce and an idle notice answer different questions, so neither can stand in for the other.
  edges:
    - Both machines can bounce one message. The sender's files only the first bounce.
    - Two messages that die together get a bounce each.
    - A bounce is never refused for capacity or size, and never bounces itself.
  before: |
    > init
    < ready features=[bounce]
    > session state=busy
    > file call=1 message=n1 kind=notice in_reply_to=m9 notice=expired undelivered=failed
    < file_result call=1 outcome=filed
    > file call=2 message=n2 kind=notice in_reply_to=m9 notice=expired undelivered=offline
    < file_result call=2 outcome=filed
    > read call=3
  right: |
    < mail call=3 messages=[n1]
  wrong: |
    < mail call=3 messages=[n1,n2]

FROM-1:
  why: A `caller` names a user or a program, not a place to send an answer to.
  edges:
    - "`from` is there whether or not the request asked for a notice."
    - Its machine is the one that took the request.
    - A message that is carried in without `from`, as from a node without this feature, stays without it.
  before: |
    > init
    < ready features=[sender]
    > inject call=1 delivery=after_turn from=s2
    < receipt call=1 reason=queued message_id=m1
  right: |
    < offer call=1 messages=[m1] from={"machine":"a","session_id":"s2"}
  wrong: |
    < offer call=1 messages=[m1] from=null

DISK-1:
  why: A kill leaves unsynced writes in the system's cache, and a loss of power does not. A receipt must outlast both.
  edges:
    - A file that was never synced comes back empty, even if it was renamed over one that was.
    - Creating, renaming and removing a file last at once, so a folder needs no sync.
    - SQLite in WAL mode needs `synchronous = FULL`.

DISK-2:
  why: A node is not killed only between two inputs, and its files must make sense at every moment.
  edges:
    - A log must skip a last line that was cut short, and must not append to it.
    - Emptying a file and writing it again loses all of it to a kill in between.
    - The request that was cut off may or may not have counted. Its repeat says which.

DISK-3:
  why: A caller that is told of a full disk can try again. One that is told `queued` will not.
  edges:
    - A sync can fail after its write has passed, so the record may be there at the next start.
    - A rejection with `storage_error` does not use up the key.
