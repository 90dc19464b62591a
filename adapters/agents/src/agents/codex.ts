/** Codex, through its app server: one process, with a thread for each session. */

import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { type Agent, installed, Refusal, sessionIds } from "../agent.ts";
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

interface Thread {
  id: string;
}

interface Queued {
  id: string;
  clientUserMessageId: string;
}

const NOTES = ["environment_context", "turn_aborted"];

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
  declares: {
    features: ["now", "restart", "steer", "cancel"],
    tool: { name: "list_agent_models", input: {} },
    envelopes: NOTES.map((tag) => String.raw`^<${tag}>\n[\s\S]*</${tag}>$`),
    params: { queue_capacity: 100 },
  },

  async start(sharedUrl) {
    const lastTurn = new Map<string, Turn>();
    const started = new Set<string>();
    const server = new LineProcess<Line>(codexCommand(sharedUrl, ["app-server"]), ({ params }) => {
      if (params?.turn) lastTurn.set(params.threadId, params.turn);
      if (params?.item?.clientId) started.add(params.item.clientId);
    });
    const request = async <Result>(method: string, params: object) => {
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

    const openThread = async (name: string, modelUrl: string): Promise<Thread> => {
      const config = { "model_providers.mock.base_url": `${modelUrl}/v1` };
      const threadId = sessionIds.get(name);
      try {
        if (threadId)
          return (await request<{ thread: Thread }>("thread/resume", { threadId, config })).thread;
      } catch (error) {
        // A thread is stored from its first turn on.
        if (!/no rollout found/.test(String(error))) throw error;
      }
      return (await request<{ thread: Thread }>("thread/start", { config })).thread;
    };

    const waitingIn = async (threadId: string) =>
      (await request<{ data: Queued[] }>("thread/queue/list", { threadId })).data;

    return async (name, modelUrl) => {
      // An item leaves `thread/queue/list` before its turn is announced, so the list can look empty too soon.
      const old = sessionIds.get(name);
      let queued = old ? await waitingIn(old).catch(() => []) : [];
      const threadId = sessionIds.set(name, (await openThread(name, modelUrl)).id);
      const said = (text: string) => ({ threadId, input: [{ type: "text", text }] });
      const startOrSteer = async (text: string) => {
        lastTurn.set(threadId, (await request<{ turn: Turn }>("turn/start", said(text))).turn);
      };
      return {
        prompt: startOrSteer,
        async send({ text, steer }) {
          const clientUserMessageId = randomUUID();
          if (steer) return startOrSteer(text).then(() => clientUserMessageId);
          const added = await request<{ queuedSubmission: Queued }>("thread/queue/add", {
            ...said(text),
            clientUserMessageId,
          });
          queued.push(added.queuedSubmission);
          return added.queuedSubmission.id;
        },
        abort: () => request("turn/interrupt", { threadId, turnId: lastTurn.get(threadId)?.id }),
        async cancel(queuedSubmissionId) {
          const { deleted } = await request<{ deleted: boolean }>("thread/queue/delete", {
            threadId,
            queuedSubmissionId,
          });
          if (deleted) queued = queued.filter(({ id }) => id !== queuedSubmissionId);
          return deleted;
        },
        async isAtRest() {
          const status = lastTurn.get(threadId)?.status;
          // Codex starts nothing from the queue of a thread whose last turn was interrupted.
          if (status === "interrupted") return true;
          return (
            status !== "inProgress" && queued.every((item) => started.has(item.clientUserMessageId))
          );
        },
      };
    };
  },
};
