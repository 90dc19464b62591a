/** The driver of any of the coding agents. `drive` starts it in the sandbox. */

import { mkdirSync } from "node:fs";
import { parseArgs } from "node:util";
import { type OpenSession, pinnedVersion, Refusal, type Send, type Session } from "../agent.ts";
import { agentNamed } from "../agents/index.ts";
import { die, lines } from "../process.ts";

/** The calls' fields, each of which only some calls have. */
interface Call extends Send {
  id: number;
  op: string;
  data_dir: string;
  model_url: string;
  session: string;
  message_id: string;
}

/** Some agents take a process for each session, and the protocol closes none. So only the last runs keep theirs. */
const MAX_RUNS = 8;

process.on("uncaughtException", die);
const { values, positionals } = parseArgs({
  options: { "mid-turn": { type: "boolean", default: false } },
  allowPositionals: true,
});
const steersAll = values["mid-turn"];
const agent = agentNamed(positionals[0]);
const version = pinnedVersion(agent.name);
const sessions = new Map<string, Session>();
/** The run that was last heard of comes last. */
const runs = new Set<string>();
let openSession: OpenSession;

async function start({ data_dir, model_url }: Call): Promise<object> {
  process.env.HOME = `${data_dir}/home`;
  mkdirSync(process.env.HOME, { recursive: true });
  openSession = await agent.start(model_url);
  const declared = { name: agent.name, version, ...agent.declares };
  return steersAll ? { ...declared, name: `${agent.name}-mid-turn`, features: [] } : declared;
}

/** The names of one run start alike. */
const runOf = (session: string) => session.split("-")[0] ?? "";

function keepLastRuns(run: string): void {
  runs.delete(run);
  runs.add(run);
  for (const old of [...runs].slice(0, -MAX_RUNS)) runs.delete(old);
  for (const [name, session] of sessions) {
    if (runs.has(runOf(name))) continue;
    session.close?.();
    sessions.delete(name);
  }
}

async function open({ session: name, model_url }: Call): Promise<object> {
  const session = await openSession(name, model_url);
  sessions.set(name, session);
  return { mark: session.mark };
}

async function send(session: Session, call: Call): Promise<object> {
  try {
    const message_id = await session.send(steersAll ? { ...call, steer: true } : call);
    return { accepted: true, message_id };
  } catch (error) {
    if (error instanceof Refusal) return { accepted: false, detail: error.message };
    throw error;
  }
}

async function perform(call: Call): Promise<object> {
  if (call.op === "start") return start(call);
  keepLastRuns(runOf(call.session));
  if (call.op === "open") return open(call);
  const session = sessions.get(call.session);
  if (!session) throw new Error(`${call.session} is not open`);
  if (call.op === "send") return send(session, call);
  if (call.op === "at_rest") return { at_rest: await session.isAtRest() };
  if (call.op === "cancel") {
    // The agents say only whether they found it waiting.
    return { outcome: (await session.cancel?.(call.message_id)) ? "cancelled" : "unknown_message" };
  }
  if (call.op === "prompt") await session.prompt(call.text);
  else if (call.op === "abort") await session.abort();
  else throw new Error("unsupported");
  return {};
}

for await (const line of lines(process.stdin)) {
  const call: Call = JSON.parse(line);
  perform(call)
    .catch((error) => ({ error: error.message }))
    .then((answer) => console.log(JSON.stringify({ id: call.id, ...answer })));
}
// The agent would keep this process alive.
process.exit();
