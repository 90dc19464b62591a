/** A model that is steered through files, for an owner that is outside the sandbox and its network. */

import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelCall } from "./server.ts";

const POLL_MS = 20;

/**
 * Adds each call's user texts to `calls.jsonl` in `folder`, as one JSON array. It then waits while
 * a file named `hold` is there, and ends the turn with "heard: " and the last of those texts. But while
 * a file `fail` holds a status, it fails with that; and it takes a file `tool` for the call of a tool.
 */
export function steeredBy(folder: string): (call: ModelCall) => Promise<void> {
  return async (call) => {
    const texts = call.conversation.filter(({ role }) => role === "user").map(({ text }) => text);
    appendFileSync(`${folder}/calls.jsonl`, `${JSON.stringify(texts)}\n`);
    while (call.isOpen && existsSync(`${folder}/hold`)) await sleep(POLL_MS);
    if (!call.isOpen) return;
    const read = (name: string) => JSON.parse(readFileSync(`${folder}/${name}`, "utf8"));
    if (existsSync(`${folder}/fail`)) return call.fail(read("fail"));
    if (!existsSync(`${folder}/tool`)) return call.answer({ text: `heard: ${texts.at(-1)}` });
    const { name, input } = read("tool");
    rmSync(`${folder}/tool`);
    call.answer({ tool: name, input });
  };
}
