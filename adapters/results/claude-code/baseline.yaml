version: 1
failures:
- rule: MSG-4
  scenario: text-whitespace
  reason: >-
    A message of white space alone is accepted, but starts no turn and never
    reaches the model.
- rule: KEY-1
  scenario: key-conflict-changes-nothing
  reason: Another text under a key that is in use gets no refusal, and is dropped.
- rule: KEY-1
  scenario: key-conflict
  reason: Another text under a key that is in use gets no refusal, and is dropped.
- rule: KEY-1
  scenario: steer-with-keys
  reason: Another text under a key that is in use gets no refusal, and is dropped.
- rule: KEY-1
  scenario: cancel-keeps-the-key
  reason: Another text under a key that is in use gets no refusal, and is dropped.
- rule: CANCEL-1
  scenario: cancel-in-any-order
  reason: A second withdrawal of a message is answered as if the message were unknown.
- rule: CANCEL-1
  scenario: cancel-waiting-mail
  reason: A second withdrawal of a message is answered as if the message were unknown.
