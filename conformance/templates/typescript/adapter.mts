// An inbox-conformance adapter: reads one JSON line, asks the runtime, writes one JSON line.
//
// This file only translates. The decisions that are judged belong in runtime.mts.
// Standard output is for replies alone, so log with console.error.

import process from "node:process";
import { type Message, type Params, Runtime } from "./runtime.mts";

// The harness judges only the profiles and features named here, so claim what your runtime has.
// The stand-in also keeps "keys", "checks" and "receipts". `inbox-conformance list` shows them all.
const READY = {
  type: "ready",
  protocol: 1,
  name: "my-runtime",
  version: "0.1.0",
  profiles: ["queue"],
  features: ["immediate", "now"],
};

type Session = { session_id: string; state: "idle" | "busy" };
type Input =
  | { type: "init"; machine: string; params: Params; sessions: Session[] }
  | ({ type: "session" } & Session)
  | { type: "inject"; call: number; caller: string; request: unknown }
  | { type: "tick" | "tool_call" | "offer_result" };

const outputs: object[] = [];
let calls = 0;
let runtime: Runtime;

function offer(sessionId: string, messages: Message[]): void {
  calls += 1;
  outputs.push({ type: "offer", call: calls, session_id: sessionId, messages });
}

async function handle(input: Input): Promise<void> {
  if (input.type === "init") {
    outputs.push(READY);
    runtime = new Runtime(input.machine, input.params, offer);
    for (const session of input.sessions) {
      await runtime.setBusy(session.session_id, session.state === "busy");
    }
  } else if (input.type === "session") {
    await runtime.setBusy(input.session_id, input.state === "busy");
  } else if (input.type === "inject") {
    const receipt = await runtime.send(input.caller, input.request);
    outputs.push({ type: "receipt", call: input.call, receipt });
  }
  // Until you declare more, other inputs need only an empty reply.
}

// A line ends at "\n" alone. Some line readers also split at U+2028, which a text can hold.
let partial = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = `${partial}${chunk}`.split("\n");
  partial = lines.pop() ?? "";
  for (const line of lines) {
    await handle(JSON.parse(line));
    process.stdout.write(`${JSON.stringify({ outputs: outputs.splice(0) })}\n`);
  }
}
