/** Plays the model's part in one session, so that the agent's turns start and end when the harness says. */

import { setTimeout as sleep } from "node:timers/promises";
import type { Agent, Conversation } from "./agent.ts";
import type { ModelCall } from "./mock/server.ts";
import { History } from "./recognise.ts";

export type TurnEnd = "completed" | "aborted" | "error";

const FILLER = "Carry on with your work. (This prompt only keeps the session busy.)";
/** Asking opencode costs it a request, so a long wait asks less often. */
const POLL_MS = { first: 5, last: 200 };

export class Session {
  readonly #agent: Agent;
  readonly #conversation: Conversation;
  readonly #history = new History();
  /** The call that keeps the turn open. */
  #held: ModelCall | undefined;
  #isFailing = false;

  constructor(agent: Agent, conversation: Conversation) {
    this.#agent = agent;
    this.#conversation = conversation;
  }

  owns(call: ModelCall): boolean {
    return Object.values(call.headers).some((value) => value?.includes(this.#conversation.mark));
  }

  /** Holds a call of this session, and returns the texts that it is the first to bring. */
  take(call: ModelCall): string[] {
    const texts = this.#history.additions(
      call.conversation.flatMap((said) => this.#agent.unwrap(said)),
    );
    // A call with nothing new is a retry of the turn that has to fail.
    this.#isFailing &&= texts.length === 0;
    if (this.#isFailing) call.fail();
    else this.#held = call;
    return texts.filter((text) => text !== FILLER);
  }

  async send(text: string): Promise<void> {
    await this.#conversation.send(text);
  }

  async startTurn(): Promise<void> {
    if (!this.#held) await this.#conversation.prompt(FILLER);
  }

  callTool(): void {
    this.#release()?.answer(this.#agent.toolCall);
  }

  async endTurn(end: TurnEnd): Promise<void> {
    const call = this.#release();
    if (!call) return;
    this.#isFailing = end === "error";
    if (end === "aborted") await this.#conversation.abort();
    else if (end === "error") call.fail();
    else call.answer({ text: "Done." });
  }

  /** Waits until the agent can do no more: it waits for the model, or says itself that it is at rest. */
  async settle(): Promise<void> {
    let pause = POLL_MS.first;
    while (!this.#held?.isOpen && !(await this.#conversation.isAtRest())) {
      await sleep(pause);
      pause = Math.min(pause * 1.5, POLL_MS.last);
    }
  }

  #release(): ModelCall | undefined {
    const call = this.#held;
    this.#held = undefined;
    return call;
  }
}
