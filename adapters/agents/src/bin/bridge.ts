/**
 * Runs a command in the sandbox, where it finds the model at the same loopback port as outside.
 *
 * One copy runs on each side of the sandbox, and a Unix socket in the shared folder joins them.
 * usage: bridge.ts FOLDER MODEL_URL COMMAND [ARGUMENT]...
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer, type ListenOptions, type NetConnectOpts } from "node:net";
import { die } from "../process.ts";

async function forward(from: ListenOptions, to: NetConnectOpts): Promise<void> {
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ ...to, noDelay: true });
    near.on("error", () => far.destroy()).pipe(far);
    far.on("error", () => near.destroy()).pipe(near);
  });
  await once(server.listen(from), "listening");
}

function run(program: string, args: string[]): void {
  spawn(program, args, { cwd, stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
}

process.on("uncaughtException", die);
const [folder = "", url = "", program = "", ...args] = process.argv.slice(2);
const { hostname: host, port } = new URL(url);
if (host !== "127.0.0.1") die(`the model must be on 127.0.0.1, and ${url} is not`);
const model = { host, port: Number(port) };
// A socket's path can only be short, so it is relative.
const cwd = process.cwd();
process.chdir(folder);

const { BRIDGE_SOCKET } = process.env;
if (BRIDGE_SOCKET) {
  await forward(model, { path: BRIDGE_SOCKET });
  run(program, args);
} else {
  const path = `model-${process.pid}.sock`;
  rmSync(path, { force: true });
  await forward({ path }, model);
  process.on("exit", () => rmSync(path, { force: true }));
  const inside = ["env", `BRIDGE_SOCKET=${path}`, "node", "/agents/src/bin/bridge.ts"];
  const sandbox = `${import.meta.dirname}/../../sandbox`;
  run(sandbox, ["--share", folder, ...inside, folder, url, program, ...args]);
}
