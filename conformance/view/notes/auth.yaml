AUTH-1:
  why: Whoever can send to a session can make its agent act, with its owner's rights.
  edges:
    - An allowed caller can send messages, but not user turns.
    - Taking a caller off `allow` stops its next request and its repeats, but not the mail already filed.
    - The sending machine cannot judge a session elsewhere. It queues the mail, and the receiver answers `refused`.
  before: |
    > session state=busy owner=ops allow=[ci]
    > inject call=1 caller=ci delivery=after_turn kind=user_turn
  right: |
    < receipt call=1 accepted=false reason=unauthorized
  wrong: |
    < receipt call=1 accepted=true reason=queued message_id=m1
