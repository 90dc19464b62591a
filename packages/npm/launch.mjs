#!/usr/bin/env node
// Starts the package's binary for this platform. Each package gets a copy of this file.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";

const { name } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
const platform = `${process.platform}-${process.arch}`;
const binary = fileURLToPath(new URL(`bin/${platform}/${name}`, import.meta.url));
if (!existsSync(binary)) {
  console.error(`error: this package has no ${name} for ${platform}: install it with cargo`);
  process.exit(2);
}

// A report prints commands to repeat a run, which begin as this one did.
const [argv0 = binary, ...args] = process.argv.slice(1);
process.execve?.(binary, [argv0, ...args], process.env);

// Before Node 22.15 a process cannot become another, so it passes on signals and the exit status.
const child = spawn(binary, args, { argv0, stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("exit", (status, signal) => {
  process.exit(signal ? 128 + constants.signals[signal] : status);
});
