/** opencode as an Agent Client Protocol agent on standard input and output. `acp` starts it in the sandbox. */

import { pinnedVersion } from "../agent.ts";
import { opencode, opencodeCommand } from "../agents/opencode.ts";
import { steeredBy } from "../mock/folder.ts";
import { startMockModel } from "../mock/server.ts";
import { die, launch } from "../process.ts";

process.on("uncaughtException", die);
const folder = process.argv[2] ?? die("name the folder that steers the mock model");
pinnedVersion(opencode.name);
const model = await startMockModel(steeredBy(folder));
const agent = launch(opencodeCommand(model.url, ["acp"]));
agent.stdout.pipe(process.stdout);
process.stdin.on("end", () => process.exit()).pipe(agent.stdin);
