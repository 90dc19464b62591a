/**
 * Passes some steps to a driver, with the built-in model alone, and prints what the model is sent. No scenario or
 * oracle is involved, and it goes by a long pause after each step, so it is a second opinion on a finding.
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { die, lines } from "../process.ts";

/** The fields of a driver's answers that matter here. */
interface Answer {
  id?: number;
  error?: string;
  name?: string;
  version?: string;
  tool?: object;
  envelopes?: string[];
  accepted?: boolean;
  message_id?: string;
  outcome?: string;
}

process.on("uncaughtException", die);
const { values, positionals } = parseArgs({
  options: { "mid-turn": { type: "boolean" }, pause: { type: "string", default: "5" } },
  allowPositionals: true,
});
const [tool = "", runtime = "", ...steps] = positionals;
const data_dir = mkdtempSync(`${tmpdir()}/direct-`);
const model = spawn(tool, ["model"], { stdio: ["pipe", "pipe", "inherit"] });
const modelLines = lines(model.stdout);
const model_url: string = JSON.parse((await modelLines.next()).value).url;

/** Starts the driver in a process group of its own, and opens the one session. */
async function startDriver() {
  const args = [runtime, ...(values["mid-turn"] ? ["--mid-turn"] : [])];
  const child = spawn(`${import.meta.dirname}/../../drive`, args, { detached: true });
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-2000)));
  const answers = lines(child.stdout);
  let id = 0;
  const call = async (op: string, fields = {}): Promise<Answer> => {
    child.stdin.write(`${JSON.stringify({ id: ++id, op, session: "direct", ...fields })}\n`);
    const answer: Answer = JSON.parse(
      (await answers.next()).value ?? die(`the driver ended\n${log}`),
    );
    return answer.error ? die(answer.error) : answer;
  };
  const kill = async () => {
    if (child.pid) process.kill(-child.pid, "SIGKILL");
    await once(child, "close");
  };
  const started = await call("start", { protocol: 1, model_url, data_dir });
  return { call, kill, started, open: () => call("open", { model_url }) };
}

let driver = await startDriver();
await driver.open();
const { name, version, envelopes = [] } = driver.started;
console.log(name, version);

async function showCalls(): Promise<void> {
  const unwrap = (text: string) =>
    envelopes.reduce((words, envelope) => words.replace(new RegExp(envelope, "g"), ""), text);
  for await (const line of modelLines) {
    const { texts, error }: { texts?: string[]; error?: string } = JSON.parse(line);
    if (texts)
      console.log("  the model is sent", JSON.stringify(texts.map(unwrap).filter(Boolean)));
    else console.log(error === "no such call is open" ? "  no turn is running" : `  ${error}`);
  }
}
showCalls();

const ids = new Map<string, string | undefined>();
const send = (fields: object) => async (words: string) => {
  const [text = "", idempotency_key] = words.split("@");
  const request = { text, idempotency_key, delivery: "after_turn", ...fields };
  const { accepted, message_id } = await driver.call("send", request);
  if (!accepted) console.log("  it is refused");
  ids.set(text, message_id);
};
const answer = (order: object) => () => model.stdin.write(`${JSON.stringify(order)}\n`);
const actions: Record<string, (text: string) => unknown> = {
  prompt: (text) => driver.call("prompt", { text }),
  send: send({}),
  steer: send({ steer: true }),
  now: send({ delivery: "now" }),
  immediate: send({ delivery: "immediate" }),
  async cancel(text) {
    const { outcome } = await driver.call("cancel", { message_id: ids.get(text) });
    console.log(outcome === "cancelled" ? "  it is withdrawn" : "  it is not found");
  },
  abort: () => driver.call("abort"),
  async restart() {
    await driver.kill();
    driver = await startDriver();
    await driver.open();
  },
  tool: answer({ do: "tool", ...driver.started.tool }),
  finish: answer({ do: "end" }),
  fail: answer({ do: "fail" }),
};
for (const step of steps) {
  const [verb = "", ...text] = step.split("=");
  const action =
    actions[verb] ?? die(`a step is one of ${Object.keys(actions).join(", ")}, not ${step}`);
  console.log(step);
  await action(text.join("="));
  await sleep(Number(values.pause) * 1000);
}
await driver.kill();
rmSync(data_dir, { recursive: true, force: true });
process.exit();
