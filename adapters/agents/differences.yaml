# Why each agent breaks the rules that it breaks. `direct` is the steps for ./direct that show it without the harness.

- runtimes: [codex]
  rule: MSG-4
  what: After an interrupted turn Codex starts nothing from its queue, so even a message that is sent later waits for a turn that someone else starts.
  direct: [prompt=work, abort, send=A, prompt=more, finish]

- runtimes: [claude-code, claude-code-mid-turn]
  rule: MSG-4
  what: A message of white space alone is accepted, but starts no turn and never reaches the model.
  direct: ["send= ", send=B]

- runtimes: [codex-mid-turn]
  rule: MSG-4
  what: A message that was steered into a turn is lost if that turn is interrupted before its next model call.
  direct: [prompt=work, send=A, abort, prompt=more, finish]

- runtimes: [pi-mid-turn, codex-mid-turn, opencode-mid-turn, claude-code-mid-turn]
  rule: QUEUE-1
  what: The steering send puts the message into the running turn at its next model call, as it is meant to.
  direct: [prompt=work, send=A, tool]

- runtimes: [pi, codex, opencode, pi-mid-turn, codex-mid-turn, opencode-mid-turn]
  rule: QUEUE-3
  what: When a turn is interrupted, the mail that waited behind it starts no new turn.
  direct: [prompt=work, send=A, abort]

- runtimes: [pi, pi-mid-turn]
  rule: QUEUE-2
  what: After an interrupted turn, a new message starts a turn at once, ahead of the mail that still waits.
  direct: [prompt=work, send=A, abort, send=B, finish]

- runtimes: [codex-mid-turn]
  rule: QUEUE-2
  what: A steered message is lost when its turn is interrupted, so the next message arrives in its place.
  direct: [prompt=work, send=A, abort, send=B, finish]
