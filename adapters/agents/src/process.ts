/** An agent's process, and requests to it in JSON lines. */

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { basename } from "node:path";
import type { Readable, Writable } from "node:stream";

/** Ends this process, and with it everything in the sandbox. */
export function die(cause: unknown): never {
  console.error(`error: ${cause instanceof Error ? cause.message : cause}`);
  process.exit(2);
}

/** Splits at line feeds alone: `node:readline` also splits at U+2028, which JSON leaves unescaped. */
export async function* lines(stream: Readable): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const parts = (rest + chunk).split("\n");
    rest = parts.pop() ?? "";
    yield* parts;
  }
}

export interface Command {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** Starts a program that this process cannot outlive. */
export function launch({
  program,
  args,
  env,
}: Command): ChildProcessByStdio<Writable, Readable, null> {
  return spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: ["pipe", "pipe", "inherit"],
  })
    .on("error", die)
    .on("exit", (code, signal) =>
      die(`${basename(program)} ended with ${signal ?? `status ${code}`}`),
    );
}

/** A process that reads and writes JSON lines, of which `Line` is what it writes. */
export class LineProcess<Line> {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #waiting = new Set<(line: Line) => void>();

  /** `onLine` sees each line before any request does. */
  constructor(command: Command, onLine: (line: Line) => void) {
    this.#child = launch(command);
    this.#read(this.#child.stdout, onLine).catch(die);
  }

  close(): void {
    this.#child.removeAllListeners("exit").kill("SIGKILL");
  }

  /** Writes a line, and waits for the first that answers it. */
  request(line: object, isAnswer: (line: Line) => boolean): Promise<Line> {
    return new Promise((resolve) => {
      const waiter = (answer: Line) => {
        if (isAnswer(answer) && this.#waiting.delete(waiter)) resolve(answer);
      };
      this.#waiting.add(waiter);
      this.#child.stdin.write(`${JSON.stringify(line)}\n`);
    });
  }

  async #read(stdout: Readable, onLine: (line: Line) => void): Promise<void> {
    for await (const text of lines(stdout)) {
      const line: Line = JSON.parse(text);
      onLine(line);
      for (const waiter of this.#waiting) waiter(line);
    }
  }
}
