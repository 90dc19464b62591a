// The least adapter: each idle session gets its oldest message.

import { type Message, type Output, serveAdapter } from "inbox-conformance";

const idle = new Map<string, boolean>();
const waiting = new Set<Message>();
let machine = "";
let count = 0;

await serveAdapter((input) => {
  const outputs: Output[] = [];
  if (input.type === "init") {
    console.log("starting");
    machine = input.machine;
    for (const session of input.sessions) idle.set(session.session_id, session.state === "idle");
    outputs.push({ type: "ready", protocol: 1, name: "least", version: "1", profiles: [] });
  } else if (input.type === "session") {
    idle.set(input.session_id, input.state === "idle");
  } else if (input.type === "inject") {
    const { session_id, text } = input.request as { session_id: string; text: string };
    const message_id = `${machine}-${++count}`;
    waiting.add({ message_id, machine, session_id, kind: "message", text });
    outputs.push({ type: "receipt", call: input.call, receipt: { accepted: true, message_id } });
  }
  for (const message of waiting) {
    const { session_id } = message;
    if (!idle.get(session_id)) continue;
    idle.set(session_id, false);
    waiting.delete(message);
    outputs.push({ type: "offer", call: ++count, session_id, messages: [message] });
  }
  return { outputs };
});
