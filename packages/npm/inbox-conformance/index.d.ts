// Serves the adapter protocol or the driver protocol on standard input and output. From then on,
// `console.log` goes to standard error, where it cannot be taken for an answer.

import type * as wire from "./wire.js";

export type * from "./wire.js";

type Answer<T> = T | Promise<T>;

/** Passes each call to a runtime. What a method throws becomes the answer's `error`. */
export interface Driver {
  /** Starts the runtime, and declares its features. */
  start(call: wire.StartCall): Answer<wire.Started>;
  /** Makes a session, or after a restart resumes the one of this name. */
  open(call: wire.OpenCall): Answer<wire.Opened>;
  /** Starts a turn in an idle session, as a person would. It does not wait for the turn's end. */
  prompt(call: wire.PromptCall): Answer<void>;
  /** Sends a message, and gives the runtime's own receipt. */
  send(call: wire.SendCall): Answer<wire.Receipt>;
  /** Interrupts the running turn. */
  abort?(call: wire.AbortCall): Answer<void>;
  /** Withdraws a message, if the runtime has the feature `cancel`. */
  cancel?(call: wire.CancelCall): Answer<wire.Cancelled>;
  /** The runtime's own word that no turn runs, and none will start by itself. */
  at_rest?(call: wire.AtRestCall): Answer<wire.Rest>;
  /** Stops the runtime, since the input has ended. */
  stop?(): Answer<void>;
}

/** Replies to each input with what `handle` returns, until the input ends. */
export function serveAdapter(handle: (input: wire.Input) => Answer<wire.Reply>): Promise<void>;

/** Answers calls, several at once. When the input ends, so does the process. */
export function serveDriver(driver: Driver): Promise<never>;
