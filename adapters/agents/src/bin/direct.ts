/**
 * Drives one session without the harness or the adapter core, and prints what the model is sent. It goes by a long
 * pause after each step, not by the agent's signals, so it is a second opinion on what the adapter reports.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { pinnedVersion } from "../agent.ts";
import { agentNamed } from "../agents/index.ts";
import { type ModelCall, startMockModel } from "../mock/server.ts";
import { die } from "../process.ts";

process.on("uncaughtException", die);
const { values, positionals } = parseArgs({
  options: {
    "mid-turn": { type: "boolean", default: false },
    pause: { type: "string", default: "5" },
  },
  allowPositionals: true,
});
const [name, ...steps] = positionals;
const agent = agentNamed(name);
console.log(agent.name, pinnedVersion(agent.name));

let call: ModelCall | undefined;
const model = await startMockModel((next) => {
  call = next;
  console.log(
    "  the model is sent",
    JSON.stringify(next.conversation.flatMap((said) => agent.unwrap(said))),
  );
});
const open = await agent.start({ modelUrl: model.url, midTurn: values["mid-turn"] });
const session = await open();

function waiting(): ModelCall {
  return call?.isOpen ? call : die("no turn is running");
}

const actions: Record<string, (text: string) => unknown> = {
  prompt: session.prompt,
  send: session.send,
  abort: session.abort,
  tool: () => waiting().answer(agent.toolCall),
  finish: () => waiting().answer({ text: "Done." }),
  fail: () => waiting().fail(),
};
for (const step of steps) {
  const [verb = "", ...text] = step.split("=");
  const action =
    actions[verb] ??
    die(`a step is prompt=TEXT, send=TEXT, tool, finish, fail or abort, not ${step}`);
  console.log(step);
  await action(text.join("="));
  await sleep(Number(values.pause) * 1000);
}
process.exit();
