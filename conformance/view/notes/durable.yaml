DUR-1:
  why: A receipt moves the duty to deliver from the sender to the node. A crash must not drop it in between.
  fault: the receipt came before the write.
  edges:
    - The harness can throw the last reply away, and still holds the node to what it said.
    - Keys, counted failures, waits, pacing and subscriptions are stored as well as the mail.
    - The harness kills the process, not its disk, so a pass says nothing about `fsync`.
  before: |
    > session state=busy
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    ! the node is killed
    > init
    > session state=idle
  right: |
    < offer call=1 messages=[m1]
  wrong: |
    < nothing

DUR-2:
  why: >-
    The text may already be in the model's input. Offering it again could make the agent act twice, so the node says
    that it does not know.
  fault: recovery sent again what had arrived.
  edges:
    - The node must store that an offer is open before it writes that offer.
    - "`read` still returns the message, and the mail behind it goes on."
    - A carry that is cut off is made again, since the receiver knows its id (CARRY-2).
  before: |
    > inject call=1 delivery=after_turn
    < receipt call=1 reason=queued message_id=m1
    < offer call=1 messages=[m1]
    ! the node is killed
    > init
  right: |
    > inspect call=1
    < state call=1 m1=unconfirmed
  wrong: |
    < offer call=1 messages=[m1]
