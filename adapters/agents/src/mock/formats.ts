/** The three streaming formats that the agents speak: how to read a request, and how to write an answer. */

/** What the model answers: a last word, which ends the turn, or a tool call, which goes on with it. */
export type Answer = { text: string } | { tool: string; input: object };

/** A server-sent event. One with a `type` is also named by it. */
export type StreamEvent = Record<string, unknown> | "[DONE]";

/** The parts of a request's body that the mock reads. */
export interface RequestBody {
  messages?: Entry[];
  input?: Entry[];
  tools?: unknown[];
}

interface Entry {
  role?: string;
  content?: string | { text?: string }[] | null;
}

/** One text in a conversation. */
export interface Said {
  role: string;
  text: string;
}

/** Every text in the conversation, oldest first. */
export function conversationOf(body: RequestBody): Said[] {
  return (body.messages ?? body.input ?? []).flatMap(({ role = "", content }) => {
    const parts = typeof content === "string" ? [{ text: content }] : (content ?? []);
    return parts.flatMap(({ text }) => (text === undefined ? [] : [{ role, text }]));
  });
}

/** Writes an answer as a stream. `id` is unique to the answer. */
type Stream = (answer: Answer, id: string) => StreamEvent[];

export interface Format {
  stream: Stream;
  /** The status of an error that this format's clients take as final. */
  failure: number;
}

const chatCompletions: Stream = (answer, id) => {
  const chunk = (delta: object, finish_reason: string | null) => ({
    id,
    object: "chat.completion.chunk",
    created: 0,
    model: "mock",
    choices: [{ index: 0, delta, finish_reason }],
  });
  if ("text" in answer) {
    return [chunk({ role: "assistant", content: answer.text }, null), chunk({}, "stop"), "[DONE]"];
  }
  const call = {
    index: 0,
    id,
    type: "function",
    function: { name: answer.tool, arguments: JSON.stringify(answer.input) },
  };
  return [
    chunk({ role: "assistant", tool_calls: [call] }, null),
    chunk({}, "tool_calls"),
    "[DONE]",
  ];
};

const responses: Stream = (answer, id) => {
  const item =
    "text" in answer
      ? {
          type: "message",
          id,
          role: "assistant",
          content: [{ type: "output_text", text: answer.text }],
        }
      : {
          type: "function_call",
          id,
          call_id: id,
          name: answer.tool,
          arguments: JSON.stringify(answer.input),
        };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", output_index: 0, item },
    {
      type: "response.completed",
      response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
    },
  ];
};

const messages: Stream = (answer, id) => {
  const [content_block, delta, stop_reason] =
    "text" in answer
      ? [{ type: "text", text: "" }, { type: "text_delta", text: answer.text }, "end_turn"]
      : [
          { type: "tool_use", id, name: answer.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(answer.input) },
          "tool_use",
        ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id, type: "message", role: "assistant", model: "mock", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
};

const BY_ENDPOINT = Object.entries<Format>({
  "/chat/completions": { stream: chatCompletions, failure: 400 },
  "/responses": { stream: responses, failure: 400 },
  // After a 4xx, Claude Code tries again with parts of the conversation left out.
  "/messages": { stream: messages, failure: 500 },
});

/** The format of the endpoint at this path, whatever comes before the endpoint's name. */
export function formatAt(path: string): Format | undefined {
  return BY_ENDPOINT.find(([endpoint]) => path.endsWith(endpoint))?.[1];
}

/** An event as it goes on the wire. */
export function encode(event: StreamEvent): string {
  if (typeof event === "string") return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}
