/** pi, in its RPC mode: one process for each session. */

import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { type Agent, installed, Refusal, type Session } from "../agent.ts";
import { type Command, LineProcess } from "../process.ts";

interface Line {
  type: string;
  id?: string;
  success?: boolean;
  error?: string;
  data?: { disposition?: string };
}

/** The command for pi with these arguments, set up for the mock model. */
export function piCommand(
  modelUrl: string,
  args: string[],
  folder = `${process.env.HOME}/.pi/agent`,
): Command {
  // The window is wide so that a long message sets off no compaction.
  const models = [{ id: "mock", contextWindow: 100_000_000 }];
  const mock = { baseUrl: `${modelUrl}/v1`, api: "openai-completions", apiKey: "fake-key", models };
  const settings = { defaultProvider: "mock", defaultModel: "mock", quietStartup: true };
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/models.json`, JSON.stringify({ providers: { mock } }));
  writeFileSync(`${folder}/settings.json`, JSON.stringify(settings));
  return {
    program: installed("pi", ".bin/pi"),
    args,
    env: {
      PI_CODING_AGENT_DIR: folder,
      PI_OFFLINE: "1",
      PI_SKIP_VERSION_CHECK: "1",
      PI_TELEMETRY: "0",
    },
  };
}

export const pi: Agent = {
  name: "pi",
  declares: {
    features: ["immediate", "now", "steer"],
    tool: { name: "bash", input: { command: "true" } },
  },
  start: async () => open,
};

async function open(_name: string, modelUrl: string): Promise<Session> {
  const folder = mkdtempSync(`${process.env.HOME}/pi-`);
  let running = false;
  const rpc = new LineProcess<Line>(piCommand(modelUrl, ["--mode", "rpc"], folder), (line) => {
    if (line.type === "agent_start" || line.data?.disposition === "started") running = true;
    if (line.type === "agent_settled") running = false;
  });
  const request = async (type: string, fields = {}): Promise<undefined> => {
    const id = randomUUID();
    const answer = await rpc.request({ id, type, ...fields }, (line) => line.id === id);
    if (!answer.success) throw new Refusal(answer.error);
  };

  await request("get_state");
  return {
    prompt: (message) => request("prompt", { message }),
    send({ text: message, delivery, strict, steer }) {
      // A plain prompt is refused in the middle of a turn.
      if (delivery === "immediate" || (delivery === "now" && strict))
        return request("prompt", { message });
      return request("prompt", { message, streamingBehavior: steer ? "steer" : "followUp" });
    },
    abort: () => request("abort"),
    isAtRest: async () => !running,
    close: () => rpc.close(),
  };
}
