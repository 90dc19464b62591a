/** What the adapter core needs from a coding agent. Each file in `agents/` provides it for one. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Answer, Said } from "./mock/formats.ts";

export interface Agent {
  /** Its folder under `pinned/`. */
  readonly name: string;
  /** A harmless call of one of its tools. */
  readonly toolCall: Answer;
  /** The limits that it sets, where they are below the contract's defaults. */
  readonly params?: { queue_capacity?: number; max_text_bytes?: number };
  /** What a text in the model's input holds of the user's words, without the agent's own notes and envelopes. */
  unwrap(said: Said): string[];
  /** Starts what its sessions share, and returns the way to open one. */
  start(options: StartOptions): Promise<() => Promise<Conversation>>;
}

export interface StartOptions {
  /** The mock model. */
  modelUrl: string;
  /** Whether `send` is the agent's steering send, in place of the one that waits for the turn's end. */
  midTurn: boolean;
}

/** One session of an agent. */
export interface Conversation {
  /** Found in a header of each model call of this session, and of no other. */
  readonly mark: string;
  /** Starts a turn as a person at the keyboard would. */
  prompt(text: string): Promise<void>;
  /** Hands over a message. Throws `Refusal` if the agent does not take it. */
  send(text: string): Promise<void>;
  /** Interrupts the turn that runs. */
  abort(): Promise<void>;
  /** The agent's own word that no turn runs, and that none will start by itself. */
  isAtRest(): Promise<boolean>;
}

/** The agent answered a request with an error. */
export class Refusal extends Error {}

/** The path of a file among an agent's installed packages. */
export function installed(agent: string, path: string): string {
  return join("/installed", agent, "node_modules", path);
}

/** The pinned version of an agent. Throws unless that is what is installed. */
export function pinnedVersion(agent: string): string {
  const read = (path: string) => JSON.parse(readFileSync(path, "utf8"));
  const { dependencies } = read(join(import.meta.dirname, "../pinned", agent, "package.json"));
  const [name, pinned] = Object.entries<string>(dependencies)[0] ?? [];
  const remedy = `run adapters/agents/install ${agent}`;
  let found: string;
  try {
    found = read(installed(agent, `${name}/package.json`)).version;
  } catch {
    throw new Error(`${name} is not installed: ${remedy}`);
  }
  if (found !== pinned)
    throw new Error(`${name} is at ${found}, but this adapter is for ${pinned}: ${remedy}`);
  return found;
}
