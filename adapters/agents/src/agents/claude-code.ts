/** Claude Code, with `stream-json` in and out: one process for each session. */

import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { type Agent, type Conversation, installed, Refusal, type StartOptions } from "../agent.ts";
import { type Command, LineProcess } from "../process.ts";

interface Line {
  type: string;
  subtype?: string;
  state?: string;
  command_uuid?: string;
  response?: { request_id: string; error?: string };
}

const STEERED =
  /The user sent a new message while you were working:\n(.*?)\n\nThis is how Claude Code surfaces/gs;
const INTERRUPTED = /^\[Request interrupted by user[^\]]*\]\n?$/;

/** The command for Claude Code with these arguments, set up for the mock model. */
export function claudeCommand(modelUrl: string, args: string[]): Command {
  return {
    program: installed("claude-code", `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    args,
    env: {
      ANTHROPIC_API_KEY: "fake-key",
      ANTHROPIC_BASE_URL: modelUrl,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      // A long message would have the conversation replaced by a summary, in which no text can be traced.
      DISABLE_COMPACT: "1",
      DISABLE_TELEMETRY: "1",
    },
  };
}

export const claudeCode: Agent = {
  name: "claude-code",
  toolCall: { tool: "Bash", input: { command: "true" } },
  unwrap({ role, text }) {
    if (role === "system") return Array.from(text.matchAll(STEERED), ([, words = ""]) => words);
    return role === "user" && !INTERRUPTED.test(text) ? [text] : [];
  },
  start: async (options) => () => open(options),
};

async function open({ modelUrl, midTurn }: StartOptions): Promise<Conversation> {
  const mark = `fake-key-${randomUUID()}`;
  let running = false;
  const unfinished = new Set<string | undefined>();
  const args = ["--print", "--bare", "--verbose"];
  const formats = ["--input-format=stream-json", "--output-format=stream-json"];
  const command = claudeCommand(modelUrl, [...args, ...formats]);
  const own = {
    ANTHROPIC_API_KEY: mark,
    CLAUDE_CONFIG_DIR: mkdtempSync(`${process.env.HOME}/claude-`),
    CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1",
  };
  const stream = new LineProcess<Line>(
    { ...command, env: { ...command.env, ...own } },
    ({ type, subtype, state, command_uuid }) => {
      if (subtype === "session_state_changed") running = state !== "idle";
      if (type !== "command_lifecycle") return;
      if (state === "queued" || state === "started") unfinished.add(command_uuid);
      else unfinished.delete(command_uuid);
    },
  );
  const control = async (subtype: string) => {
    const request_id = randomUUID();
    const line = { type: "control_request", request_id, request: { subtype } };
    const { response } = await stream.request(
      line,
      (answer) => answer.response?.request_id === request_id,
    );
    if (response?.error) throw new Refusal(response.error);
  };
  const say = async (content: string, fields = {}) => {
    const uuid = randomUUID();
    const line = { type: "user", uuid, message: { role: "user", content }, ...fields };
    await stream.request(line, (answer) => answer.command_uuid === uuid);
  };

  await control("initialize");
  return {
    mark,
    prompt: say,
    // Without `client_composed`, a text that starts with a slash is run as a command.
    send: (text) => say(text, { client_composed: true, ...(midTurn ? {} : { priority: "later" }) }),
    abort: () => control("interrupt"),
    isAtRest: async () => !running && unfinished.size === 0,
  };
}
