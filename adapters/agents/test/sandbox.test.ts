import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { type TestContext, test } from "node:test";

const here = `${import.meta.dirname}/..`;

function inside(script: string): string {
  const env = { ...process.env, SOME_API_KEY: "secret" };
  return execFileSync(`${here}/sandbox`, ["sh", "-c", script], { env, encoding: "utf8" });
}

test("nothing of the caller's environment or home is inside", () => {
  assert.doesNotMatch(inside("env; cat /proc/1/environ"), /secret/);
  assert.equal(inside("find $HOME /tmp -mindepth 1"), "/tmp/work\n");
});

test("it has namespaces of its own, and no network but loopback", () => {
  for (const kind of ["net", "pid", "mnt"])
    assert.notEqual(
      inside(`readlink /proc/self/ns/${kind}`).trim(),
      readlinkSync(`/proc/self/ns/${kind}`),
    );
  assert.deepEqual(inside("cat /proc/net/dev").match(/\w+(?=:)/g), ["lo"]);
});

test("a process that detached itself dies when the sandbox is killed", {
  timeout: 60_000,
}, async () => {
  const adapter = spawn(`${here}/sandbox`, [
    "sh",
    "-c",
    "setsid sh -c 'echo up; sleep 120' & wait",
  ]);
  await once(adapter.stdout, "data");
  adapter.kill("SIGKILL");
  // The pipe closes only when every process that holds it is gone.
  await once(adapter, "close");
});

/** Runs pi's driver from a copy of this folder, in which pi is at `version` or is missing. */
function runWithPi(t: TestContext, version?: string) {
  const copy = mkdtempSync(`${tmpdir()}/agents-`);
  t.after(() => rmSync(copy, { recursive: true }));
  for (const path of ["drive", "sandbox", "src", "package.json", "pinned/pi/package.json"])
    cpSync(`${here}/${path}`, `${copy}/adapters/agents/${path}`, { recursive: true });
  if (version) {
    const folder = `${copy}/target/tools/agents/pi/node_modules/@earendil-works/pi-coding-agent`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/package.json`, JSON.stringify({ version }));
  }
  const input = `${JSON.stringify({ op: "start", model_url: "http://127.0.0.1:8000", data_dir: copy })}\n`;
  return spawnSync(`${copy}/adapters/agents/drive`, ["pi"], { input, encoding: "utf8" });
}

test("an agent that is missing never answers `start`, and the remedy is named", (t) => {
  const { status, stdout, stderr } = runWithPi(t);
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /is not installed: run adapters\/agents\/install pi/);
});

test("nor does one of another version", (t) => {
  const { status, stdout, stderr } = runWithPi(t, "0.1.0");
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /is at 0\.1\.0, but this driver is for \d/);
});
