/** Each agent's two fronts: the Agent Client Protocol, and its terminal program. */

import { appendFileSync, writeFileSync } from "node:fs";
import { installed } from "./agent.ts";
import { claudeCommand } from "./agents/claude-code.ts";
import { codexCommand } from "./agents/codex.ts";
import { opencodeCommand } from "./agents/opencode.ts";
import { piCommand } from "./agents/pi.ts";
import type { Command } from "./process.ts";

/** `folder` is where the agent works. */
type Front = (modelUrl: string, folder: string) => Command;

/** The protocol adapter of an agent, told by `variable` where the agent is. */
function adapter(name: string, variable: string, { program, env }: Command): Command {
  return {
    program: installed("acp-adapters", `.bin/${name}`),
    args: [],
    env: { ...env, [variable]: program },
  };
}

export const FRONTS: Record<string, { acp: Front; terminal: Front }> = {
  pi: {
    acp: (url) => adapter("pi-acp", "PI_ACP_PI_COMMAND", piCommand(url, [])),
    terminal: (url) => piCommand(url, []),
  },
  codex: {
    acp: (url) => adapter("codex-acp", "CODEX_PATH", codexCommand(url, [])),
    terminal(url, folder) {
      const command = codexCommand(url, []);
      const trust = `\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`;
      appendFileSync(`${process.env.HOME}/.codex/config.toml`, trust);
      return command;
    },
  },
  opencode: {
    acp: (url) => opencodeCommand(url, ["acp"]),
    terminal: (url) => opencodeCommand(url, []),
  },
  "claude-code": {
    acp(url) {
      const command = claudeCommand(url, []);
      // Else it asks the model after each turn what the user might type next.
      command.env.CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION = "false";
      return adapter("claude-agent-acp", "CLAUDE_CODE_EXECUTABLE", command);
    },
    terminal(url, folder) {
      // The answers to the questions of a first start.
      const answers = {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: ["fake-key"] },
        projects: { [folder]: { hasTrustDialogAccepted: true } },
      };
      writeFileSync(`${process.env.HOME}/.claude.json`, JSON.stringify(answers));
      return claudeCommand(url, []);
    },
  },
};
