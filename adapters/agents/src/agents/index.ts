import type { Agent } from "../agent.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";

const AGENTS = [pi, codex, opencode, claudeCode];

export function agentNamed(name: string | undefined): Agent {
  const agent = AGENTS.find((known) => known.name === name);
  if (!agent)
    throw new Error(`name one of these agents: ${AGENTS.map((known) => known.name).join(", ")}`);
  return agent;
}
