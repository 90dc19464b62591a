// YOUR RUNTIME GOES HERE.
//
// This stand-in keeps the `queue` and `inbox` profiles. Replace the bodies of `Runtime.send` and
// `Runtime.setBusy` with calls into your own code, and call `deliver` when text enters a model's
// input. `inbox-conformance explain RULE` describes each rule that a comment cites.

import { Buffer } from "node:buffer";
import { isDeepStrictEqual } from "node:util";

export type Params = { max_text_bytes: number; queue_capacity: number };

type Content = {
  machine: string;
  session_id: string;
  kind: string;
  text: string;
  source: string;
  importance: string;
};
export type Message = Content & { message_id: string; caller: string };

type Request = Content & {
  delivery: "after_turn" | "now" | "immediate";
  strict: boolean;
  notify_when_idle: boolean;
  idempotency_key?: string;
  from?: string;
};

type Receipt = {
  accepted: boolean;
  queued: boolean;
  downgraded: boolean;
  delivery_requested: string;
  delivery_effective: "immediate" | "after_turn" | "none";
  reason: string;
  idempotency_status: "none" | "new" | "skipped_duplicate" | "conflict";
  message_id?: string;
};

type Session = { busy: boolean; waiting: Message[] };
type Deliver = (sessionId: string, messages: Message[]) => void;

/** The sessions of one machine. */
export class Runtime {
  readonly #machine: string;
  readonly #params: Params;
  readonly #deliver: Deliver;
  readonly #sessions = new Map<string, Session>();
  readonly #keys = new Map<string, { request: Request; receipt: Receipt }>();
  #accepted = 0;

  constructor(machine: string, params: Params, deliver: Deliver) {
    this.#machine = machine;
    this.#params = params;
    this.#deliver = deliver;
  }

  /** YOUR RUNTIME: a session appeared, or one of its turns began or ended. */
  async setBusy(sessionId: string, busy: boolean): Promise<void> {
    const session = { busy, waiting: this.#sessions.get(sessionId)?.waiting ?? [] };
    this.#sessions.set(sessionId, session);
    this.#drain(session);
  }

  /** YOUR RUNTIME: take a request, which can be any JSON value, and return its receipt. */
  async send(caller: string, raw: unknown): Promise<Receipt> {
    // The checks go in the order of REQ-2.
    const request = parse(raw, this.#machine);
    if (!request) return receipt(raw, "invalid_request");
    if (Buffer.byteLength(request.text) > this.#params.max_text_bytes) {
      return receipt(raw, "too_large");
    }
    const session = this.#sessions.get(request.session_id);
    if (!session || (request.from && !this.#sessions.has(request.from))) {
      return receipt(raw, "unknown_session");
    }
    if (!request.idempotency_key) return this.#admit(caller, request, session);

    const key = JSON.stringify([caller, request.session_id, request.idempotency_key]); // KEY-3
    const first = this.#keys.get(key);
    if (first) {
      return isDeepStrictEqual(request, first.request)
        ? { ...first.receipt, idempotency_status: "skipped_duplicate" } // AC-5
        : receipt(raw, "idempotency_conflict"); // KEY-1
    }
    const answer = this.#admit(caller, request, session);
    if (answer.accepted) this.#keys.set(key, { request, receipt: answer }); // KEY-2
    return answer;
  }

  #admit(caller: string, request: Request, session: Session): Receipt {
    let reason: string;
    if (request.delivery === "after_turn") {
      reason = "queued"; // AC-4
    } else if (!session.busy) {
      reason = "delivered"; // AC-3
    } else if (request.delivery === "now" && !request.strict) {
      reason = "downgraded_busy"; // AC-2
    } else {
      return receipt(request, "busy"); // AC-1
    }
    if (reason !== "delivered" && session.waiting.length >= this.#params.queue_capacity) {
      return receipt(request, "queue_full");
    }

    this.#accepted += 1;
    const message_id = `${this.#machine}-${this.#accepted}`;
    const { machine, session_id, kind, text, source, importance } = request; // REQ-3
    const message = { message_id, caller, machine, session_id, kind, text, source, importance };
    if (reason === "delivered") {
      this.#startTurn(session, message);
    } else {
      session.waiting.push(message);
      this.#drain(session);
    }
    return { ...receipt(request, reason), message_id };
  }

  #drain(session: Session): void {
    if (session.busy) return; // QUEUE-1
    const next = session.waiting.shift(); // QUEUE-2
    if (next) this.#startTurn(session, next); // MSG-4
  }

  #startTurn(session: Session, message: Message): void {
    session.busy = true;
    this.#deliver(message.session_id, [message]);
  }
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const isFlag = (value: unknown) => typeof value === "boolean";
const isKey = (value: unknown) => isText(value) && Buffer.byteLength(value) <= 255;
const isOneOf = (choices: string[]) => (value: unknown) => isText(value) && choices.includes(value);
const isDelivery = isOneOf(["after_turn", "now", "immediate"]);

const FIELDS: Record<keyof Request, (value: unknown) => boolean> = {
  session_id: isText,
  text: isText,
  delivery: isDelivery,
  strict: isFlag,
  idempotency_key: (value) => value === undefined || isKey(value),
  source: isText,
  importance: isOneOf(["low", "normal", "high"]),
  machine: isText,
  kind: isOneOf(["message", "user_turn"]),
  notify_when_idle: isFlag,
  from: (value) => value === undefined || isText(value),
};

function fieldsOf(raw: unknown): Record<string, unknown> {
  return typeof raw === "object" ? { ...raw } : {};
}

/** The request with its defaults filled in, or undefined if it is malformed (REQ-1). */
function parse(raw: unknown, machine: string): Request | undefined {
  const given = fieldsOf(raw);
  const request: Record<string, unknown> = {
    strict: false,
    source: "external_inbox",
    importance: "normal",
    machine,
    kind: "message",
    notify_when_idle: false,
  };
  for (const [name, isValid] of Object.entries(FIELDS)) {
    request[name] = given[name] ?? request[name];
    if (!isValid(request[name])) return undefined;
  }
  return request.notify_when_idle && !request.from ? undefined : (request as Request);
}

/** The receipt for `reason` (AC-6). A malformed request has its mode and key read too. */
function receipt(raw: unknown, reason: string): Receipt {
  const { delivery, idempotency_key } = fieldsOf(raw);
  const delivered = reason === "delivered";
  const queued = reason === "queued" || reason === "downgraded_busy";
  const keyStatus = reason === "idempotency_conflict" ? "conflict" : "new";
  return {
    accepted: delivered || queued,
    queued,
    downgraded: reason === "downgraded_busy",
    delivery_requested: isDelivery(delivery) ? String(delivery) : "unknown",
    delivery_effective: delivered ? "immediate" : queued ? "after_turn" : "none",
    reason,
    idempotency_status: isKey(idempotency_key) ? keyStatus : "none",
  };
}
