TURN-1:
  why: A user turn goes in through the composer, where it would be mixed with what a person is typing.
  edges:
    - After an offer is answered `draft`, the session has one until the next `session` input.
    - A user turn sent as `now` is downgraded by a draft, and one sent as `immediate` is rejected as `busy`.
    - Other mail is in another lane, and goes on.
  before: |
    > session state=idle draft=true
    > inject call=1 delivery=after_turn kind=user_turn
    < receipt call=1 reason=queued message_id=m1
  right: |
    > session state=idle draft=false
    < offer call=1 messages=[m1]
  wrong: |
    < offer call=1 messages=[m1]

TURN-2:
  why: A user turn speaks with the owner's voice. Nothing from anyone else may share that voice.
  edges:
    - Two user turns are two offers, in their order.
    - "`read` does not return a user turn that still waits."
  before: |
    > session state=busy
    > inject call=1 delivery=after_turn kind=user_turn
    < receipt call=1 reason=queued message_id=m1
    > inject call=2 delivery=after_turn kind=user_turn
    < receipt call=2 reason=queued message_id=m2
    > session state=idle
  right: |
    < offer call=1 messages=[m1]
  wrong: |
    < offer call=1 messages=[m1,m2]
