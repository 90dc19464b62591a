/** Speaks the adapter protocol on standard input and output. `run` starts it in the sandbox. */

import { parseArgs } from "node:util";
import { Adapter } from "../adapter.ts";
import { pinnedVersion } from "../agent.ts";
import { agentNamed } from "../agents/index.ts";
import { die, lines } from "../process.ts";

process.on("uncaughtException", die);
const { values, positionals } = parseArgs({
  options: { "mid-turn": { type: "boolean", default: false } },
  allowPositionals: true,
});
const agent = agentNamed(positionals[0]);
const adapter = new Adapter(agent, pinnedVersion(agent.name), values["mid-turn"]);
for await (const line of lines(process.stdin)) {
  console.log(JSON.stringify({ outputs: await adapter.handle(JSON.parse(line)) }));
}
// The agent would keep this process alive. The callback runs once the last reply is out.
process.stdout.write("", () => process.exit());
