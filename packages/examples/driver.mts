// The least driver, around a runtime that is one chain of promises for each session.
// It has no `abort`, so the scenarios that need one are skipped.

import { serveDriver } from "inbox-conformance";

type Session = { url: string; texts: string[]; last: Promise<void>; unfinished: number };
const sessions = new Map<string, Session>();

function session(name: string): Session {
  const found = sessions.get(name);
  if (!found) throw new Error(`no session ${name}`);
  return found;
}

/** Gives `text` a turn, which lasts for as long as the model asks for tools. */
function enqueue(it: Session, text: string): void {
  it.unfinished += 1;
  it.last = it.last.then(async () => {
    it.texts.push(text);
    const request = { method: "POST", body: JSON.stringify({ texts: it.texts }) };
    const step = async () => (await (await fetch(it.url, request)).json()) as { do: string };
    while ((await step()).do === "tool") console.log("a tool call");
    it.unfinished -= 1;
  });
}

await serveDriver({
  start: () => ({ name: "least", version: "1", features: [] }),
  open(call) {
    const url = `${call.model_url}/turn`;
    sessions.set(call.session, { url, texts: [], last: Promise.resolve(), unfinished: 0 });
    return {};
  },
  prompt: (call) => enqueue(session(call.session), call.text),
  send(call) {
    enqueue(session(call.session), call.text);
    return { accepted: true };
  },
  at_rest: (call) => ({ at_rest: session(call.session).unfinished === 0 }),
});
