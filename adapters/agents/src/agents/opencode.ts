/** opencode, through its HTTP server: one process for all sessions. */

import { mkdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Agent, installed, Refusal } from "../agent.ts";
import { type Command, launch, lines } from "../process.ts";

const NOTES = /(^|\n)<system-update>\n.*<\/system-update>$/s;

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
  toolCall: { tool: "todowrite", input: { todos: [] } },
  unwrap({ role, text }) {
    const words = text.replace(NOTES, "");
    return role === "user" && words ? [words] : [];
  },

  async start({ modelUrl, midTurn }) {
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

    return async () => {
      const { id } = await request<{ id: string }>("POST", "session", {
        model: { providerID: "mock", id: "mock" },
      });
      const say = (text: string, delivery?: string) =>
        request("POST", `session/${id}/prompt`, { prompt: { text }, delivery });
      return {
        mark: id,
        prompt: say,
        send: (text) => say(text, midTurn ? "steer" : "queue"),
        abort: () => request("POST", `session/${id}/interrupt`),
        isAtRest: async () => !(id in (await request<object>("GET", "session/active"))),
      };
    };
  },
};
