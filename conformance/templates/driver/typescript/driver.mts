// An inbox-conformance driver: it passes each call on to the runtime, and writes the answer.
//
// Change the places marked YOUR RUNTIME. Keep no queue, key table or retry here: it would pass the
// rules in your runtime's place. Standard output is for answers, so log with console.error.

import process from "node:process";
import { type Request, Session } from "./runtime.mts"; // YOUR RUNTIME: its own client.

type Call = { id: number; session: string } & (
  | { op: "start"; model_url: string; data_dir: string }
  | { op: "open"; model_url: string }
  | { op: "prompt"; text: string }
  | ({ op: "send" } & Request)
  | { op: "abort" | "at_rest" | "cancel" }
);

const sessions = new Map<string, Session>();

/** Makes one call, and returns the fields of its answer. None waits for a turn to end. */
async function perform(call: Call): Promise<object> {
  if (call.op === "start") {
    // YOUR RUNTIME: start it, with its files in call.data_dir. List only what it has, out of
    // immediate, now, keys, receipts, restart, steer, cancel and disk.
    return { name: "my-runtime", version: "0.1.0", features: ["immediate", "now", "keys"] };
  }
  if (call.op === "open") {
    // YOUR RUNTIME: make a session that has call.model_url as its model's base URL.
    sessions.set(call.session, new Session(call.session, call.model_url));
    return {};
  }
  const session = sessions.get(call.session);
  if (!session) throw new Error(`${call.session} is not open`);
  switch (call.op) {
    case "prompt":
      session.prompt(call.text); // YOUR RUNTIME: what a person's typing does.
      return {};
    case "send": {
      // YOUR RUNTIME: its way to send a message. A refusal is an answer, and no error.
      const messageId = session.send(call);
      return { accepted: messageId !== undefined, message_id: messageId };
    }
    case "abort":
      session.abort(); // YOUR RUNTIME: interrupt the turn, or answer "unsupported".
      return {};
    case "at_rest":
      return { at_rest: session.isIdle() }; // YOUR RUNTIME: its own word, or "unsupported".
    default:
      return { error: "unsupported" };
  }
}

async function answer(call: Call): Promise<void> {
  const fields = await perform(call).catch((error) => {
    console.error(error);
    return { error: String(error) };
  });
  console.log(JSON.stringify({ id: call.id, ...fields }));
}

// Not readline, which also ends a line at U+2028. No call waits for another, so that callers
// really meet in the runtime.
let unread = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (unread + chunk).split("\n");
  unread = lines.pop() ?? "";
  for (const line of lines) void answer(JSON.parse(line));
}
process.exit(); // YOUR RUNTIME: the input has ended, so stop it.
