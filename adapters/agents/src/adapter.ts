/** The adapter protocol around any agent. It translates, and holds no queue, key table or retry of its own. */

import { type Agent, type Conversation, Refusal } from "./agent.ts";
import { type ModelCall, startMockModel } from "./mock/server.ts";
import { Ledger, type Mail } from "./recognise.ts";
import { Session, type TurnEnd } from "./session.ts";

interface SessionState {
  session_id: string;
  state: "idle" | "busy";
  turn_end?: TurnEnd | null;
}

/** The inputs that ask for something. The agents keep no clock, and an offer has arrived by the time it is reported. */
export type Input =
  | { type: "init"; machine: string; sessions: SessionState[] }
  | ({ type: "session" } & SessionState)
  | { type: "tool_call"; session_id: string }
  | { type: "inject"; call: number; request: { session_id: string; text: string } };

export class Adapter {
  readonly #agent: Agent;
  readonly #version: string;
  readonly #midTurn: boolean;
  readonly #ledger = new Ledger();
  readonly #sessions = new Map<string, Session>();
  readonly #offers: object[] = [];
  #open: () => Promise<Conversation> = () =>
    Promise.reject(new Error("the first input must be `init`"));
  #machine = "";
  #serial = 0;

  constructor(agent: Agent, version: string, midTurn: boolean) {
    this.#agent = agent;
    this.#version = version;
    this.#midTurn = midTurn;
  }

  /** The outputs for one input, once every session has settled. */
  async handle(input: Input): Promise<object[]> {
    const answer = await this.#act(input);
    for (const session of this.#sessions.values()) await session.settle();
    return [...(answer ? [answer] : []), ...this.#offers.splice(0)];
  }

  async #act(input: Input): Promise<object | undefined> {
    if (input.type === "init") return this.#start(input.machine, input.sessions);
    if (input.type === "inject")
      return { type: "receipt", call: input.call, receipt: await this.#send(input.request) };
    if (input.type === "session") await this.#follow(input);
    if (input.type === "tool_call") (await this.#session(input.session_id)).callTool();
    return undefined;
  }

  async #start(machine: string, sessions: SessionState[]): Promise<object> {
    const { name, params } = this.#agent;
    // If the harness gives up first, this is the cause that it shows.
    const hint = setTimeout(
      () => console.error(`${name} is slow to start: it may need a longer --reply-timeout`),
      3000,
    );
    const model = await startMockModel((call) => this.#observe(call));
    this.#machine = machine;
    this.#open = await this.#agent.start({ modelUrl: model.url, midTurn: this.#midTurn });
    await Promise.all(sessions.map((session) => this.#follow(session)));
    clearTimeout(hint);
    return {
      type: "ready",
      protocol: 1,
      name: this.#midTurn ? `${name}-mid-turn` : name,
      version: this.#version,
      profiles: ["queue"],
      params,
    };
  }

  async #session(id: string): Promise<Session> {
    const session = this.#sessions.get(id) ?? new Session(this.#agent, await this.#open());
    this.#sessions.set(id, session);
    return session;
  }

  async #follow({ session_id, state, turn_end }: SessionState): Promise<void> {
    const session = await this.#session(session_id);
    await (state === "busy" ? session.startTurn() : session.endTurn(turn_end ?? "completed"));
  }

  async #send({ session_id, text }: { session_id: string; text: string }): Promise<object> {
    const mail: Mail = { message_id: `${this.#machine}-${++this.#serial}`, session_id, text };
    // The model can be called before the agent says that it took the message.
    this.#ledger.record(mail);
    try {
      await (await this.#session(session_id)).send(text);
      return { accepted: true, message_id: mail.message_id };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#ledger.forget(mail);
      return { accepted: false, detail: error.message };
    }
  }

  #observe(call: ModelCall): void {
    const owner = [...this.#sessions].find(([, session]) => session.owns(call));
    if (!owner)
      throw new Error(
        `${this.#agent.name} called the model for a session that it was not asked to open`,
      );
    const [session_id, session] = owner;
    const messages = session
      .take(call)
      .flatMap((text) => this.#ledger.identify(session_id, text))
      .map((mail) => ({ ...mail, machine: this.#machine, kind: "message" }));
    if (messages.length > 0)
      this.#offers.push({ type: "offer", call: ++this.#serial, session_id, messages });
  }
}
