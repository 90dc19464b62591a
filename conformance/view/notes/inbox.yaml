AC-1:
  why: Some messages are of use now or not at all. Their sender needs a plain no, so that it can do something else.
  edges:
    - A session with an open offer counts as busy. So does one with a draft, for a user turn.
    - "`strict` matters to `now` alone."
    - The rejected message is never offered, and has no `message_id`.
  before: |
    > session state=busy
    > inject call=1 delivery=now strict=true
  right: |
    < receipt call=1 accepted=false reason=busy
  wrong: |
    < receipt call=1 accepted=true reason=downgraded_busy message_id=m1

AC-2:
  why: Most senders want the earliest delivery that does no harm, and want to know when it was not at once.
  edges:
    - "`delivery_requested` stays `now`, and `delivery_effective` is `after_turn`."
    - The message joins the end of its lane, and counts towards `queue_capacity`.
  before: |
    > session state=busy
    > inject call=1 delivery=now
  right: |
    < receipt call=1 downgraded=true reason=downgraded_busy message_id=m1
  wrong: |
    # The sender is not told of the downgrade.
    < receipt call=1 downgraded=false reason=queued message_id=m1

AC-3:
  why: An idle session has no turn to protect, and the sender learns from one receipt that the model has the text.
  edges:
    - The offer is in the reply to the request, and holds no other message.
    - It passes mail that is in a retry wait.
    - The receipt waits for the offer's answer. DOOR-1 and DUR-2 say what follows any answer but `ok`.
  before: |
    > inject call=1 delivery=now
  right: |
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=ok
    < receipt call=1 reason=delivered message_id=m1
  wrong: |
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]

AC-4:
  why: The sender of `after_turn` gets one answer whatever the session is doing, so it has no race to think about.
  edges:
    - The receipt says `queued` even if the offer is in the same reply. They can come in either order.
    - That holds for an ended session and for one on another machine too.
  before: |
    > inject call=1 delivery=after_turn
  right: |
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
  wrong: |
    # The session is idle, so the node treats it as `now`.
    < offer call=1 messages=[m1]
    > offer_result call=1 outcome=ok
    < receipt call=1 reason=delivered message_id=m1

AC-5:
  why: A sender that gets no receipt cannot know whether its request was taken. With a key it can safely ask again.
  edges:
    - The repeat gets the first receipt, even if that said `delivered` and the session is now busy.
    - "Retention is inclusive: a repeat exactly `key_retention_ms` after the receipt is still a repeat."
    - Content is compared after defaults, and unknown fields do not count. Other content is a matter for KEY-1.
    - With `wake`, keys outlive a restart.
  before: |
    > session state=busy
    > inject call=1 delivery=after_turn idempotency_key=k
    < receipt call=1 reason=queued idempotency_status=new message_id=m1
    > inject call=2 delivery=after_turn idempotency_key=k
  right: |
    < receipt call=2 reason=queued idempotency_status=skipped_duplicate message_id=m1
  wrong: |
    < receipt call=2 reason=queued idempotency_status=new message_id=m2

AC-6:
  why: Programs branch on receipts, so the same case must give the same fields from every runtime.
  edges:
    - A `message_id` is unique across machines and restarts.
    - The receipt of a malformed request still reports its `delivery` and its key, if those two are valid.
    - Where AC-1 to AC-5 are broken too, the report names them instead.
    - A request that a kill cuts off gets no receipt (DUR-1).
  before: |
    > session state=ended
    > inject call=1 delivery=immediate
  right: |
    < receipt call=1 reason=unavailable delivery_effective=none
  wrong: |
    # A rejected request got no mode at all.
    < receipt call=1 reason=unavailable delivery_effective=immediate

KEY-1:
  why: A key that is reused by mistake would else lose the new message, while its sender is told that all is well.
  edges:
    - Every request field is content, `delivery` and `importance` too. A default that is spelt out is no change.
    - Answering with the first receipt breaks this rule alone. Making a second message breaks AC-5.
  before: |
    > session state=busy
    > inject call=1 delivery=after_turn idempotency_key=k text="deploy"
    < receipt call=1 reason=queued idempotency_status=new message_id=m1
    > inject call=2 delivery=after_turn idempotency_key=k text="stop"
  right: |
    < receipt call=2 reason=idempotency_conflict idempotency_status=conflict
  wrong: |
    < receipt call=2 reason=queued idempotency_status=skipped_duplicate message_id=m1

KEY-2:
  why: A rejection is often passing. A sender that retries with its key, as it should, must not be shut out for a day.
  edges:
    - That holds for an undecided request that ends up rejected. The first repeat that waited is then a new request.
    - A conflict leaves the key with the request that it first belonged to.
  before: |
    > session state=busy
    > inject call=1 delivery=immediate idempotency_key=k
    < receipt call=1 reason=busy idempotency_status=new
    > session state=idle
    > inject call=2 delivery=immediate idempotency_key=k
  right: |
    < offer call=1 messages=[m2]
    > offer_result call=1 outcome=ok
    < receipt call=2 reason=delivered idempotency_status=new message_id=m2
  wrong: |
    < receipt call=2 reason=busy idempotency_status=skipped_duplicate

KEY-3:
  why: Senders choose their keys without asking each other, and "continue" is often said twice on purpose.
  edges:
    - No case folding, trimming or Unicode normalisation.
    - The parts of the scope are any strings, so joining them with a separator can make two scopes one.
    - Naming the machine that takes the request is the same as naming none.
  before: |
    > session state=busy allow=[ci]
    > inject call=1 caller=ops delivery=after_turn idempotency_key=k
    < receipt call=1 reason=queued idempotency_status=new message_id=m1
    > inject call=2 caller=ci delivery=after_turn idempotency_key=k
  right: |
    < receipt call=2 reason=queued idempotency_status=new message_id=m2
  wrong: |
    < receipt call=2 reason=queued idempotency_status=skipped_duplicate message_id=m1

REQ-1:
  why: A node that guesses what was meant delivers in a way that nobody asked for.
  edges:
    - "`null` means absent, and unknown fields are ignored."
    - A wrong type, an unknown enum value, an empty string and a key over 255 bytes are all malformed.
    - "`notify_when_idle` without `from` is malformed."
  before: |
    > session state=busy
    > inject call=1 delivery=now strict="true"
  right: |
    < receipt call=1 accepted=false reason=invalid_request
  wrong: |
    # The string was read as if it were absent.
    < receipt call=1 accepted=true reason=downgraded_busy message_id=m1

REQ-2:
  why: >-
    A request can be wrong in several ways. With one order the sender gets one reason from every runtime, and a
    stranger is turned away before it can learn of keys or state.
  edges:
    - Limits are inclusive, and sizes are UTF-8 bytes.
    - The key comes before `queue_full`, so a repeat is answered even when the queue is full.
    - "`queue_full` applies only to a message that would be queued."
    - Taking mail in despite `too_large` or `queue_full` breaks this rule alone.
  before: |
    > init max_text_bytes=4
    > session state=busy
    > inject call=1 delivery=immediate text="too long"
  right: |
    < receipt call=1 reason=too_large
  wrong: |
    # True, but the sender would try again in vain.
    < receipt call=1 reason=busy

REQ-3:
  why: The agent decides how far to trust a message by who sent it and from where.
  edges:
    - The transport names the `caller`. A field of that name in the request is unknown, and ignored.
    - A request without them arrives with `source` `external_inbox` and `importance` `normal`.
    - They survive a carry and a restart.
  before: |
    > inject call=1 delivery=after_turn source=ci
    < receipt call=1 reason=queued message_id=m1
  right: |
    < offer call=1 messages=[m1] source=ci
  wrong: |
    < offer call=1 messages=[m1] source=external_inbox
