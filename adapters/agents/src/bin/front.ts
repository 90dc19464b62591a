/** An agent as `inboxd` meets it, on standard input and output. `acp` and `terminal` start it in the sandbox. */

import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { pinnedVersion } from "../agent.ts";
import { FRONTS } from "../fronts.ts";
import { die, launch, lines } from "../process.ts";

/** Starts the built-in model, steered by files in `folder`, and returns its URL. */
async function startModel(folder: string): Promise<string> {
  const program = process.env.INBOX_CONFORMANCE ?? die("INBOX_CONFORMANCE is not set");
  const model = launch({ program, args: ["model", "--folder", folder], env: {} });
  return JSON.parse((await lines(model.stdout).next()).value).url;
}

process.on("uncaughtException", die);
const [front, folder = "", agent = "", givenUrl] = process.argv.slice(2);
const fronts = FRONTS[agent] ?? die(`name one of these agents: ${Object.keys(FRONTS).join(", ")}`);
pinnedVersion(agent);
// There, so that its conversations outlast it.
process.env.HOME = `${folder}/home`;
mkdirSync(process.env.HOME, { recursive: true });

const modelUrl = givenUrl ?? (await startModel(folder));
const { program, args, env } = fronts[front === "acp" ? "acp" : "terminal"](modelUrl, folder);
spawn(program, args, { cwd: folder, env: { ...process.env, ...env }, stdio: "inherit" })
  .on("error", die)
  .on("exit", (code) => process.exit(code ?? 1));
