/** opencode, through its HTTP server: one process for all sessions. */

import { mkdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Agent, idOfKey, installed, Refusal, sessionIds } from "../agent.ts";
import { type Command, launch, lines } from "../process.ts";

/** The command for opencode with these arguments, set up for the mock model. */
export function opencodeCommand(modelUrl: string, args: string[]): Command {
  const mock = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${modelUrl}/v1`, apiKey: "fake-key" },
    models: { mock: {} },
  };
  const config = { model: "mock/mock", provider: { mock }, share: "disabled", snapshot: false };
  const folder = `${process.env.HOME}/.config/opencode`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/opencode.json`, JSON.stringify(config));
  // Its built-in list of public models takes seconds to load.
  writeFileSync(`${folder}/no-models.json`, "{}");
  return {
    program: installed("opencode", `opencode-linux-${process.arch}/bin/opencode`),
    args,
    env: {
      OPENCODE_MODELS_PATH: `${folder}/no-models.json`,
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    },
  };
}

async function addressOf(output: AsyncIterable<string>): Promise<string> {
  for await (const line of output) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address) return address;
  }
  throw new Error("opencode did not say where it listens");
}

export const opencode: Agent = {
  name: "opencode",
  declares: {
    features: ["now", "keys", "restart", "steer"],
    tool: { name: "todowrite", input: { todos: [] } },
    envelopes: [String.raw`(^|\n)<system-update>\n[\s\S]*</system-update>$`],
  },

  async start(modelUrl) {
    const server = launch(opencodeCommand(modelUrl, ["serve", "--hostname=127.0.0.1"]));
    const address = await addressOf(lines(server.stdout));
    const request = async <Data = void>(method: string, path: string, body?: object) => {
      const headers = { "content-type": "application/json" };
      const response = await fetch(`${address}/api/${path}`, {
        method,
        headers,
        body: body ? JSON.stringify(body) : null,
      });
      const text = await response.text();
      if (!response.ok) throw new Refusal(`${response.status} ${text}`);
      return (text ? JSON.parse(text).data : undefined) as Data;
    };

    // The server listens before it has loaded its models, and a turn that starts meanwhile fails.
    while (!(await request<{ id: string }[]>("GET", "model")).some(({ id }) => id === "mock"))
      await sleep(100);

    const create = () =>
      request<{ id: string }>("POST", "session", { model: { providerID: "mock", id: "mock" } });
    return async (name) => {
      const session = sessionIds.get(name) ?? sessionIds.set(name, (await create()).id);
      const say = (text: string, fields = {}) =>
        request<{ id: string }>("POST", `session/${session}/prompt`, {
          prompt: { text },
          ...fields,
        });
      return {
        mark: session,
        prompt: say,
        async send({ text, steer, idempotency_key: key }) {
          const id = key && `msg_${idOfKey(name, key)}`;
          return (await say(text, { id, delivery: steer ? "steer" : "queue" })).id;
        },
        abort: () => request("POST", `session/${session}/interrupt`),
        isAtRest: async () => !(session in (await request<object>("GET", "session/active"))),
      };
    };
  },
};
