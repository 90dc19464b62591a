import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { type TestContext, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { steeredBy } from "../src/mock/folder.ts";
import { type ModelCall, startMockModel } from "../src/mock/server.ts";

const tools = [{ name: "bash" }];
const hello = { tools, messages: [{ role: "user", content: "hello" }] };

async function mock(t: TestContext, onCall?: (call: ModelCall) => void) {
  const calls = new EventEmitter();
  const model = await startMockModel(onCall ?? ((call) => calls.emit("call", call)));
  t.after(model.close);
  const post = (path: string, body: object | string, signal?: AbortSignal) =>
    fetch(model.url + path, {
      method: "POST",
      body: typeof body === "string" ? body : JSON.stringify(body),
      signal,
    });
  /** A request, and the call that it makes. */
  const ask = async (path: string, body: object, signal?: AbortSignal) => {
    const response = post(path, body, signal);
    const [call] = await once(calls, "call");
    return { response, call: call as ModelCall };
  };
  return { post, ask };
}

async function eventsOf(response: Promise<Response>) {
  const stream = await (await response).text();
  return Array.from(stream.matchAll(/^data: (\{.*)$/gm), ([, data]) => JSON.parse(data));
}

const text = 'two\n\nlines: "é"';
const toolCall = { tool: "bash", input: { command: "true" } };

test("chat completions stream a text or a tool call", async (t) => {
  const { ask } = await mock(t);
  const first = await ask("/v1/chat/completions", hello);
  first.call.answer({ text });
  const [words, stop] = (await eventsOf(first.response)).map((event) => event.choices[0]);
  assert.deepEqual([words.delta.content, stop.finish_reason], [text, "stop"]);

  const second = await ask("/v1/chat/completions", hello);
  second.call.answer(toolCall);
  const [use, pause] = (await eventsOf(second.response)).map((event) => event.choices[0]);
  assert.deepEqual(use.delta.tool_calls[0].function, {
    name: "bash",
    arguments: '{"command":"true"}',
  });
  assert.equal(pause.finish_reason, "tool_calls");
});

test("responses stream a text or a tool call", async (t) => {
  const { ask } = await mock(t);
  const body = {
    tools,
    input: [{ role: "user", content: [{ type: "input_text", text: "hello" }] }],
  };
  const first = await ask("/v1/responses", body);
  assert.deepEqual(first.call.conversation, [{ role: "user", text: "hello" }]);
  first.call.answer({ text });
  const [, words, end] = await eventsOf(first.response);
  assert.deepEqual([words.item.content[0].text, end.type], [text, "response.completed"]);

  const second = await ask("/v1/responses", body);
  second.call.answer(toolCall);
  const [, { item }] = await eventsOf(second.response);
  assert.deepEqual(
    [item.type, item.name, item.arguments],
    ["function_call", "bash", '{"command":"true"}'],
  );
  assert.notEqual(item.id, words.item.id);
});

test("messages stream a text or a tool call", async (t) => {
  const { ask } = await mock(t);
  const first = await ask("/v1/messages?beta=true", hello);
  first.call.answer({ text });
  const [, , words, , stop] = await eventsOf(first.response);
  assert.deepEqual([words.delta.text, stop.delta.stop_reason], [text, "end_turn"]);

  const second = await ask("/v1/messages", hello);
  second.call.answer(toolCall);
  const [, use, input, , pause] = await eventsOf(second.response);
  assert.deepEqual(
    [use.content_block.name, input.delta.partial_json, pause.delta.stop_reason],
    ["bash", '{"command":"true"}', "tool_use"],
  );
});

test("a conversation holds each text part, and no tool result", async (t) => {
  const content = [{ type: "tool_result", content: "out" }, { text: "one" }, { text: "two" }];
  const messages = [
    { role: "assistant", content: null },
    { role: "user", content },
  ];
  const { call, response } = await (await mock(t)).ask("/messages", { tools, messages });
  assert.deepEqual(
    call.conversation.map((said) => said.text),
    ["one", "two"],
  );
  call.fail();
  assert.equal((await response).headers.get("x-should-retry"), "false");
});

test("a call is open until the agent drops it", async (t) => {
  const agent = new AbortController();
  const { call, response } = await (await mock(t)).ask("/messages", hello, agent.signal);
  assert.ok(call.isOpen);
  agent.abort();
  await assert.rejects(response);
  while (call.isOpen) await sleep(5);
});

test("side calls and bad requests are answered without the owner", async (t) => {
  const { post } = await mock(t, () => assert.fail("the owner was called"));
  assert.equal((await post("/messages", { messages: hello.messages })).status, 200);
  assert.equal((await post("/models", hello)).status, 404);
  for (const body of ["{", "null", '{"messages": 7}'])
    assert.equal((await post("/messages", body)).status, 400);
});

test("a folder shows each call, and holds it for as long as `hold` is there", async (t) => {
  const folder = mkdtempSync(`${tmpdir()}/mock-`);
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(`${folder}/hold`, "");
  const { call, response } = await (await mock(t)).ask("/messages", hello);
  const steering = steeredBy(folder)(call);
  await sleep(100);
  assert.equal(readFileSync(`${folder}/calls.jsonl`, "utf8"), '["hello"]\n');
  assert.ok(call.isOpen);
  rmSync(`${folder}/hold`);
  await steering;
  assert.match(await (await response).text(), /heard: hello/);
});
