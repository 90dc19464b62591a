# Why each version breaks each rule. Paths are in the crate's source. `cargo xtask runtimes` holds this list to its runs.
- runtimes: [supercode-0.5.150, supercode-0.5.144]
  rule: MSG-2
  what: A message that the session has read, or that went in beside one that failed, is offered to its pane again.
  source: >-
    `src/mail_watch.rs`, `MailCarrier::tick`: the branch for a hooked pane does not look at what was read, and settles all of a
    batch by one result. The pane daemon outside the crate gets the ids, and may drop the repeats.
- runtimes: [supercode-0.5.150, supercode-0.5.144]
  rule: READ-1
  what: A read returns a message that is being typed into the pane, and never a user turn.
  source: "`src/mail_route.rs`, `wake_hook_mailbox` takes no claim on what it types; `src/mailbox.rs`, `claim_unread` skips `MailKind::User`."
- runtimes: [supercode-0.5.150, supercode-0.5.144]
  rule: READ-2
  from: finished-mail-takes-no-room
  what: A read sorts by the clock and then by id, so mail filed in one millisecond, or around a step back, comes out of order.
  source: "`src/mailbox.rs`, `claim_unread` sorts by `(created_at_ms, id)`."
- runtimes: [supercode-0.5.150, supercode-0.5.144]
  rule: CLOCK-1
  what: When the clock steps back, a retry or probe waits for the clock to catch up.
  source: "`src/mail_watch.rs`, `MailCarrier::tick` only compares the stored times with the present."
- runtimes: [supercode-0.5.144]
  rule: OFF-2
  what: Each message keeps its own offline wait, so new mail for an offline machine adds a probe.
  source: "`src/mail_watch.rs`, `settle` stores `next_at_ms` per message, and `MailCarrier::tick` remembers an offline machine for one pass."
- runtimes: [supercode-0.5.144]
  rule: OFF-3
  from: offline-one-probe-then-flush
  what: When a machine answers again, the rest of its mail still sits out its own offline wait.
  source: "`src/mail_watch.rs`, `MailCarrier::tick` takes only the messages whose `next_at_ms` has come."
- runtimes: [supercode-0.5.144]
  rule: OFF-4
  what: Mail for a machine that stays offline never expires.
  from: offline-ceiling-on-the-dot
  source: "`src/mail_watch.rs`, `settle` has no ceiling for `Carried::Offline`."
- runtimes: [supercode-0.5.150]
  rule: OFF-5
  from: offline-sender-was-down
  what: Mail expires as soon as a pass finds the ceiling reached, without one more probe.
  source: "`src/mail_watch.rs`, `MailCarrier::tick` checks `OFFLINE_CEILING` before it probes."
- runtimes: [supercode-0.5.150, supercode-0.5.144]
  rule: IDLE-2
  what: The sender's machine holds no subscription, so no `expired` notice comes for a message that it never got carried.
  source: "`src/mail_route.rs`, `deliver` is the only place that subscribes, and it runs on the receiver's machine."
- runtimes: [supercode-0.5.150, supercode-0.5.144]
  rule: IDLE-4
  what: A notice for another machine is sent once, with no pacing or retry, one for an ended session is filed without a wake, and a second about the same message is filed too.
  source: "`src/mail_watch.rs`, `notify` falls back on `mailbox::deliver_to`, which goes around the carrier; `src/mailbox.rs`, `Mailbox::deliver` knows a repeat by its id alone."
- runtimes: [supercode-0.5.150, supercode-0.5.144]
  rule: TURN-2
  what: A user turn has no wake, so it is tried on every pass while its session runs, never while it has ended, and never expires.
  source: "`src/mail_watch.rs`, `deliver_waiting_user_turns` and `src/mail_route.rs`, `type_user_turns` count no failure."
- runtimes: [supercode-0.5.150]
  rule: OFF-4
  in_marked_clause: true
  what: A refusal by the hub, or a hub that cannot be reached, starts the 30 days again, though the machine has not answered.
  source: "`src/mail_watch.rs`, `MailCarrier::tick` drops the machine's `MachineWait` after any pass of carries with no `offline` answer."
- runtimes: [supercode-0.5.150, supercode-0.5.144]
  rule: IDLE-3
  what: "`idle` is said after any turn that follows the filing, even one that the message never reached."
  source: "`src/mail_watch.rs`, `IdleWatcher::tick` sets `seen_working` without asking whether the message was delivered."
