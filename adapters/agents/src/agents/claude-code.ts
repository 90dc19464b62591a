/** Claude Code, with `stream-json` in and out: one process for each session. */

import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { type Agent, idOfKey, installed, Refusal, type Session } from "../agent.ts";
import { type Command, LineProcess } from "../process.ts";

interface Line {
  type: string;
  subtype?: string;
  state?: string;
  uuid?: string;
  command_uuid?: string;
  response?: { request_id: string; error?: string; response?: { cancelled?: boolean } };
}

const ENVELOPES = [
  String.raw`^\[Request interrupted by user[^\]]*\]\n?$`,
  String.raw`The user sent a new message while you were working:\n`,
  String.raw`\n\nThis is how Claude Code surfaces[^\n]*`,
];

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
  declares: {
    features: ["now", "keys", "steer", "cancel"],
    tool: { name: "Bash", input: { command: "true" } },
    envelopes: ENVELOPES,
  },
  start: async () => open,
};

async function open(name: string, modelUrl: string): Promise<Session> {
  let running = false;
  const unfinished = new Set<string | undefined>();
  const args = ["--print", "--bare", "--verbose", "--replay-user-messages"];
  const formats = ["--input-format=stream-json", "--output-format=stream-json"];
  const command = claudeCommand(modelUrl, [...args, ...formats]);
  const own = {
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
  const control = async (subtype: string, fields = {}) => {
    const request_id = randomUUID();
    const line = { type: "control_request", request_id, request: { subtype, ...fields } };
    const { response } = await stream.request(
      line,
      (answer) => answer.response?.request_id === request_id,
    );
    if (response?.error) throw new Refusal(response.error);
    return response?.response;
  };
  const say = async (content: string, uuid: string = randomUUID(), fields = {}) => {
    const line = { type: "user", uuid, message: { role: "user", content }, ...fields };
    // A new message is announced, and a repeat is echoed. But a repeat of one that is not finished gets no word, so
    // there the answer to a later request shows that it was read.
    const isSilent = unfinished.has(uuid);
    const word = stream.request(line, (answer) => (answer.command_uuid ?? answer.uuid) === uuid);
    await (isSilent ? control("mcp_status") : word);
    return uuid;
  };

  await control("initialize");
  return {
    prompt: say,
    // Without `client_composed`, a text that starts with a slash is run as a command.
    send: ({ text, steer, idempotency_key: key }) =>
      say(text, key && idOfKey(name, key), {
        client_composed: true,
        priority: steer ? undefined : "later",
      }),
    abort: () => control("interrupt"),
    cancel: async (message_uuid) =>
      (await control("cancel_async_message", { message_uuid }))?.cancelled === true,
    isAtRest: async () => !running && unfinished.size === 0,
    close: () => stream.close(),
  };
}
