/** A model server on loopback that leaves every answer, and its timing, to its owner. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import {
  type Answer,
  conversationOf,
  encode,
  type Format,
  formatAt,
  type RequestBody,
  type Said,
} from "./formats.ts";

/** One request of an agent's turn. It stays open until it is answered, failed, or dropped by the agent. */
export class ModelCall {
  readonly headers: IncomingHttpHeaders;
  /** The whole conversation so far: every call repeats it. */
  readonly conversation: Said[];
  readonly #format: Format;
  readonly #response: ServerResponse;

  constructor(
    format: Format,
    headers: IncomingHttpHeaders,
    body: RequestBody,
    response: ServerResponse,
  ) {
    this.headers = headers;
    this.conversation = conversationOf(body);
    this.#format = format;
    this.#response = response;
  }

  get isOpen(): boolean {
    return !this.#response.writableEnded && !this.#response.destroyed;
  }

  answer(answer: Answer): void {
    const events = this.#format.stream(answer, `mock_${randomUUID().replaceAll("-", "")}`);
    this.#response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(events.map(encode).join(""));
  }

  /** Fails in a way that asks for no retry. */
  fail(status = this.#format.failure): void {
    refuse(this.#response, status, "the mock model was told to fail");
  }
}

export interface MockModel {
  /** Without a trailing slash. Any path may follow it, as long as it ends in an endpoint's name. */
  readonly url: string;
  close(): void;
}

/** Starts a server that hands each call of a turn to `onCall`. */
export async function startMockModel(onCall: (call: ModelCall) => void): Promise<MockModel> {
  const server = createServer(async (request, response) => {
    const call = await readCall(request, response);
    if (call) onCall(call);
  });
  // An idle connection that the server closes can race with the agent's next call.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** The call that a request makes, unless it is one that the server deals with itself. */
async function readCall(
  request: IncomingMessage,
  response: ServerResponse,
): Promise<ModelCall | undefined> {
  const format = formatAt(request.url?.split("?")[0] ?? "");
  if (!format) return refuse(response, 404, "the mock model has no such endpoint");
  try {
    const body = (await json(request)) as RequestBody;
    const call = new ModelCall(format, request.headers, body, response);
    if (body.tools?.length) return call;
    // Only a turn comes with tools. The rest are side calls, such as the one that asks for a title.
    call.answer({ text: "Mock" });
    return undefined;
  } catch (error) {
    return refuse(response, 400, `the mock model cannot read this request: ${error}`);
  }
}

function refuse(response: ServerResponse, status: number, message: string): undefined {
  const body = { type: "error", error: { type: "invalid_request_error", message } };
  const headers = { "content-type": "application/json", "x-should-retry": "false" };
  response.writeHead(status, headers).end(JSON.stringify(body));
}
