// A small agent runtime, which stands in for yours. Delete it once driver.mts calls your own.
//
// It knows nothing of the harness but the URL of its model. `inbox-conformance explain RULE`
// describes each rule that a comment cites.

/** A message, and how it is to go in. */
export interface Request {
  text: string;
  delivery: "after_turn" | "now" | "immediate";
  strict?: boolean;
  idempotency_key?: string;
}

/** A conversation, and the mail that waits for its turn to end. */
export class Session {
  readonly #name: string;
  readonly #modelUrl: string;
  readonly #texts: string[] = [];
  readonly #waiting: string[] = [];
  readonly #keys = new Map<string, { content: string; id: string }>();
  #turn: AbortController | undefined;
  #accepted = 0;

  constructor(name: string, modelUrl: string) {
    this.#name = name;
    this.#modelUrl = modelUrl;
  }

  /** Starts a turn with a person's words. */
  prompt(text: string): void {
    void this.#runTurn([text]);
  }

  /** Takes a message and returns its id, or refuses it. */
  send({ text, delivery, strict = false, idempotency_key: key }: Request): string | undefined {
    const content = JSON.stringify([text, delivery, strict]);
    const first = key === undefined ? undefined : this.#keys.get(key);
    if (first) return first.content === content ? first.id : undefined; // AC-5, KEY-1
    if (!this.#turn) {
      void this.#runTurn([text]); // AC-3
    } else if (delivery === "immediate" || (delivery === "now" && strict)) {
      return undefined; // AC-1
    } else {
      this.#waiting.push(text); // AC-2, AC-4
    }
    this.#accepted += 1;
    const id = `${this.#name}/${this.#accepted}`;
    if (key !== undefined) this.#keys.set(key, { content, id });
    return id;
  }

  /** Interrupts the running turn. */
  abort(): void {
    this.#turn?.abort();
  }

  /** Whether no turn runs, and none will start by itself. */
  isIdle(): boolean {
    return this.#turn === undefined;
  }

  async #runTurn(texts: string[]): Promise<void> {
    const turn = new AbortController();
    this.#turn = turn;
    this.#texts.push(...texts);
    try {
      while ((await this.#askModel(turn.signal)) === "tool") {
        // A real runtime runs the tool here.
      }
    } catch (error) {
      if (!turn.signal.aborted) console.error(error);
    }
    // Looking for mail and becoming idle are one step, or a send could fall between them.
    if (this.#waiting.length > 0) {
      void this.#runTurn(this.#waiting.splice(0)); // MSG-4, QUEUE-2
    } else {
      this.#turn = undefined;
    }
  }

  /** OpenAI's and Anthropic's clients work at the same URL. This is the way that needs neither. */
  async #askModel(signal: AbortSignal): Promise<string> {
    const body = JSON.stringify({ texts: this.#texts });
    const response = await fetch(`${this.#modelUrl}/turn`, { method: "POST", body, signal });
    return ((await response.json()) as { do: string }).do;
  }
}
