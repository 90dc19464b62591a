/** Codex, through its app server: one process, with a thread for each session. */

import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { type Agent, installed, Refusal } from "../agent.ts";
import { type Command, LineProcess } from "../process.ts";

interface Turn {
  id: string;
  status: "inProgress" | "completed" | "interrupted" | "failed";
}

interface Line {
  id?: string;
  params?: { threadId: string; turn?: Turn; item?: { clientId?: string } };
  result?: unknown;
  error?: { message: string };
}

const NOTE = /^<(environment_context|turn_aborted)>\n.*<\/\1>$/s;

const config = (modelUrl: string) => `
model = "mock"
model_provider = "mock"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.shell_snapshot = false

[model_providers.mock]
name = "mock"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
`;

/** The command for Codex with these arguments, set up for the mock model. */
export function codexCommand(modelUrl: string, args: string[]): Command {
  const home = `${process.env.HOME}/.codex`;
  mkdirSync(home, { recursive: true });
  writeFileSync(`${home}/config.toml`, config(modelUrl));
  return { program: installed("codex", ".bin/codex"), args, env: { MOCK_API_KEY: "fake-key" } };
}

export const codex: Agent = {
  name: "codex",
  toolCall: { tool: "list_agent_models", input: {} },
  params: { queue_capacity: 100 },
  unwrap: ({ role, text }) => (role === "user" && !NOTE.test(text) ? [text] : []),

  async start({ modelUrl, midTurn }) {
    const lastTurn = new Map<string, Turn>();
    const started = new Set<string>();
    const server = new LineProcess<Line>(codexCommand(modelUrl, ["app-server"]), ({ params }) => {
      if (params?.turn) lastTurn.set(params.threadId, params.turn);
      if (params?.item?.clientId) started.add(params.item.clientId);
    });
    const request = async <Result = void>(method: string, params: object) => {
      const id = randomUUID();
      const { result, error } = await server.request(
        { id, method, params },
        (line) => line.id === id,
      );
      if (error) throw new Refusal(error.message);
      return result as Result;
    };
    await request("initialize", {
      clientInfo: { name: "inbox-conformance", version: "1" },
      capabilities: { experimentalApi: true },
    });

    return async () => {
      const threadId = (await request<{ thread: { id: string } }>("thread/start", {})).thread.id;
      const said = (text: string) => ({ threadId, input: [{ type: "text", text }] });
      const prompt = async (text: string) => {
        lastTurn.set(threadId, (await request<{ turn: Turn }>("turn/start", said(text))).turn);
      };
      // An item leaves `thread/queue/list` before its turn is announced, so the list can look empty too soon.
      const queued: string[] = [];
      const enqueue = async (text: string) => {
        const clientUserMessageId = randomUUID();
        await request("thread/queue/add", { ...said(text), clientUserMessageId });
        queued.push(clientUserMessageId);
      };
      return {
        mark: threadId,
        prompt,
        send: midTurn ? prompt : enqueue,
        abort: () => request("turn/interrupt", { threadId, turnId: lastTurn.get(threadId)?.id }),
        async isAtRest() {
          const status = lastTurn.get(threadId)?.status;
          // Codex starts nothing from the queue of a thread whose last turn was interrupted.
          if (status === "interrupted") return true;
          return status !== "inProgress" && queued.every((id) => started.has(id));
        },
      };
    };
  },
};
