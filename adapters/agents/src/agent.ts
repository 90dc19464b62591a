/** What the driver needs from a coding agent. Each file in `agents/` provides it for one. */

import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface Agent {
  /** Its folder under `pinned/`. */
  readonly name: string;
  /** The rest of the answer to `start`. */
  readonly declares: {
    features: string[];
    tool: { name: string; input: object };
    envelopes?: string[];
    params?: { queue_capacity?: number };
  };
  /** Starts what its sessions share, and returns the way to open one. */
  start(modelUrl: string): Promise<OpenSession>;
}

export type OpenSession = (name: string, modelUrl: string) => Promise<Session>;

/** The fields of a `send`. */
export interface Send {
  text: string;
  delivery: "after_turn" | "now" | "immediate";
  strict?: boolean;
  idempotency_key?: string;
  steer?: boolean;
}

/** One session of an agent. */
export interface Session {
  /** Found in each model call of this session, unless it calls its own URL. */
  readonly mark?: string;
  /** Starts a turn as a person at the keyboard would. */
  prompt(text: string): Promise<unknown>;
  /** Returns the agent's id for the message, if it has one. Throws `Refusal` if it does not take it. */
  send(send: Send): Promise<string | undefined>;
  /** Interrupts the turn that runs. */
  abort(): Promise<unknown>;
  /** Tells whether the agent withdrew the message. */
  cancel?(messageId: string): Promise<boolean>;
  /** The agent's own word that no turn runs, and that none will start by itself. */
  isAtRest(): Promise<boolean>;
  /** Ends the session's process, if it has one to itself. */
  close?(): void;
}

/** The agent answered a request with an error. */
export class Refusal extends Error {}

/** A key as a UUID. The agents' ids are global, so the session goes into it. */
export function idOfKey(session: string, key: string): string {
  const hex = createHash("sha256")
    .update(JSON.stringify([session, key]))
    .digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

/** The agent's own id for a session, which is noted in its home so that it is found after a kill. */
export const sessionIds = {
  path: (name: string) => `${process.env.HOME}/${idOfKey(name, "")}.id`,
  get(name: string): string | undefined {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : undefined;
  },
  set(name: string, id: string): string {
    writeFileSync(this.path(name), id);
    return id;
  },
};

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
    throw new Error(`${name} is at ${found}, but this driver is for ${pinned}: ${remedy}`);
  return found;
}
