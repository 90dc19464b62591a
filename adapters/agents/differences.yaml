# Why each runtime breaks the rules that it breaks. `direct` is the steps for ./direct that show it without the harness.

- runtimes: [codex]
  rule: MSG-4
  what: After an interrupted turn Codex starts nothing from its queue, so even a message that is sent later waits for a turn that someone else starts.
  direct: [prompt=work, abort, send=A, prompt=more, finish]

- runtimes: [claude-code]
  rule: MSG-4
  what: A message of white space alone is accepted, but starts no turn and never reaches the model.
  direct: ["send= ", send=B]

- runtimes: [pi]
  rule: QUEUE-2
  what: After an interrupted turn, a new message starts a turn at once, ahead of the mail that still waits.
  direct: [prompt=work, send=A, abort, send=B, finish]

- runtimes: [pi, codex, opencode]
  rule: QUEUE-3
  what: When a turn is interrupted, the mail that waited behind it starts no new turn. For opencode, the same goes for a restart.
  direct: [prompt=work, send=A, abort]

- runtimes: [claude-code, dbos]
  rule: KEY-1
  what: Another text under a key that is in use gets no refusal, and is dropped.
  direct: [prompt=work, send=A@k, send=B@k, finish, finish]

- runtimes: [opencode]
  rule: KEY-1
  what: Another text under a key is refused, but `now` and `after_turn` are one mode to opencode, so a change between them is not.
  direct: [prompt=work, send=A@k, now=A@k, send=B@k]

- runtimes: [codex]
  rule: KEEP-1
  what: A message that was steered into a turn is lost if Codex is killed before that turn's next model call. Queued mail is kept.
  direct: [prompt=work, steer=A, send=B, restart, finish, prompt=more, finish]

- runtimes: [codex]
  rule: STEER-2
  what: A message that was steered into a turn is lost if that turn is interrupted before its next model call.
  direct: [prompt=work, steer=A, abort, prompt=more, finish]

- runtimes: [codex]
  rule: AC-3
  what: After an interrupted turn, a message for the idle session is accepted and starts no turn.
  direct: [prompt=work, abort, now=A]

- runtimes: [codex]
  rule: CANCEL-1
  what: A second withdrawal of a message is answered as if the message were unknown. Nor can steer mail be withdrawn.
  direct: [prompt=work, send=A, cancel=A, cancel=A, steer=B, cancel=B]

- runtimes: [claude-code]
  rule: CANCEL-1
  what: A second withdrawal of a message is answered as if the message were unknown.
  direct: [prompt=work, send=A, cancel=A, cancel=A]

- runtimes: [opencode]
  rule: AC-3
  what: When mail still waits after an interrupted turn, a message for the idle session starts a turn with that mail, and waits itself.
  direct: [prompt=work, send=A, abort, now=B]
