/** An agent as `inboxd` meets it, on standard input and output. `acp` and `terminal` start it in the sandbox. */

import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { pinnedVersion } from "../agent.ts";
import { FRONTS } from "../fronts.ts";
import { steeredBy } from "../mock/folder.ts";
import { startMockModel } from "../mock/server.ts";
import { die } from "../process.ts";

process.on("uncaughtException", die);
const [front, folder = "", agent = ""] = process.argv.slice(2);
const fronts = FRONTS[agent] ?? die(`name one of these agents: ${Object.keys(FRONTS).join(", ")}`);
pinnedVersion(agent);
// There, so that its conversations outlast it.
process.env.HOME = `${folder}/home`;
mkdirSync(process.env.HOME, { recursive: true });

const model = await startMockModel(steeredBy(folder));
const { program, args, env } = fronts[front === "acp" ? "acp" : "terminal"](model.url, folder);
spawn(program, args, { cwd: folder, env: { ...process.env, ...env }, stdio: "inherit" })
  .on("error", die)
  .on("exit", (code) => process.exit(code ?? 1));
