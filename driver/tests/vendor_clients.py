"""Holds the built-in model to OpenAI's and Anthropic's own clients, and to their OpenAPI files.

usage: vendor_clients.py INBOX_CONFORMANCE [OPENAI_OPENAPI ANTHROPIC_OPENAPI]

It needs `openai` and `anthropic`, and for the files `jsonschema` and `pyyaml`.
"""

import itertools
import json
import subprocess
import sys
import urllib.error
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import anthropic
import openai

WORDS = 'two\n\nlines: "é"'
TOOL = ("bash", {"command": "true"})
ORDERS = {
    "end": {"do": "end", "text": WORDS},
    "tool": {"do": "tool", "name": TOOL[0], "input": TOOL[1]},
    "fail": {"do": "fail"},
}
USER: Any = [{"role": "user", "content": "hello"}]
Result = tuple[str, list[tuple[str, Any]]]

model = subprocess.Popen(
    [sys.argv[1], "model"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
)
url = json.loads(model.stdout.readline())["url"]
settings = {"api_key": "fake", "_strict_response_validation": True}
gpt = openai.OpenAI(base_url=f"{url}/v1", **settings)
claude = anthropic.Anthropic(base_url=url, **settings)


def chat(stream: bool) -> Result:
    if stream:
        options = {"include_usage": True}
        with gpt.chat.completions.stream(model="m", messages=USER, stream_options=options) as it:
            message = it.get_final_completion().choices[0].message
    else:
        message = gpt.chat.completions.create(model="m", messages=USER).choices[0].message
    calls = [call.function for call in message.tool_calls or []]
    return message.content or "", [(call.name, json.loads(call.arguments)) for call in calls]


def responses(stream: bool) -> Result:
    if stream:
        with gpt.responses.stream(model="m", input=USER) as events:
            response = events.get_final_response()
    else:
        response = gpt.responses.create(model="m", input="hello")
    calls = [item for item in response.output if item.type == "function_call"]
    return response.output_text, [(call.name, json.loads(call.arguments)) for call in calls]


def messages(stream: bool) -> Result:
    if stream:
        with claude.messages.stream(model="m", max_tokens=9, messages=USER) as events:
            blocks = events.get_final_message().content
    else:
        blocks = claude.messages.create(model="m", max_tokens=9, messages=USER).content
    text = "".join(block.text for block in blocks if block.type == "text")
    return text, [(block.name, block.input) for block in blocks if block.type == "tool_use"]


def play(client: Callable[..., Any], args: tuple[Any, ...], token: bool, answer: str) -> Any:
    with ThreadPoolExecutor() as pool:
        result = pool.submit(client, *args)
        assert json.loads(model.stdout.readline())["texts"] == ["hello"]
        for order in [{"do": "token"}] * token + [ORDERS[answer]]:
            print(json.dumps(order), file=model.stdin)
        return result.exception() or result.result()


def raw(path: str, stream: bool) -> list[Any]:
    body = json.dumps({"messages": USER, "input": USER, "stream": stream}).encode()
    try:
        text = urllib.request.urlopen(url + path, body).read().decode()
    except urllib.error.HTTPError as error:
        return [json.load(error)]
    lines = [line.removeprefix("data: ") for line in text.split("\n")]
    return [json.loads(line) for line in lines if line.startswith("{")]


CASES = [
    (stream, token, answer)
    for (stream, token), answer in itertools.product(
        [(False, False), (True, False), (True, True)], ORDERS
    )
]

for client, (stream, token, answer) in itertools.product([chat, responses, messages], CASES):
    got = play(client, (stream,), token, answer)
    case = f"{client.__name__}, stream={stream}, token={token}, {answer}: {got!r}"
    if answer != "fail":
        words = "Well. " * token + WORDS * (answer == "end")
        assert got == (words, [TOOL] * (answer == "tool")), case
    elif token:
        assert "told to fail" in str(got) or "`response.completed`" in str(got), case
    else:
        assert isinstance(got, openai.BadRequestError | anthropic.BadRequestError), case
print(
    f"{3 * len(CASES)} answers suit openai {openai.__version__}, anthropic {anthropic.__version__}"
)

if len(sys.argv) > 2:
    import jsonschema
    import yaml

    def allow_null(node: dict[str, Any]) -> dict[str, Any]:
        """OpenAI's file still has OpenAPI 3.0's `nullable` in places."""
        return {"anyOf": [node, {"type": "null"}]} if node.get("nullable") is True else node

    def load(path: str) -> Any:
        with open(path, encoding="utf-8") as file:
            document = yaml.load(file, yaml.CSafeLoader)
        return json.loads(json.dumps(document, default=str), object_hook=allow_null)

    of_openai, of_anthropic = map(load, sys.argv[2:])
    schemas = [
        ("/chat/completions", of_openai, "CreateChatCompletion", "Response", "StreamResponse"),
        ("/responses", of_openai, "Response", "", "StreamEvent"),
        ("/messages", of_anthropic, "Message", "", "StreamEvent"),
    ]
    bodies = 0
    for (path, document, stem, *kinds), (stream, token, answer) in itertools.product(
        schemas, CASES
    ):
        for body in play(raw, (path, stream), token, answer):
            name = "ErrorResponse" if body.get("error") else stem + kinds[stream]
            schema = {"$ref": f"#/components/schemas/{name}", "components": document["components"]}
            errors = jsonschema.Draft202012Validator(schema).iter_errors(body)
            error = jsonschema.exceptions.best_match(errors)
            assert error is None, f"{name}, at {error.json_path}: {error.message}"
            bodies += 1
    print(f"{bodies} bodies and events fit the OpenAPI files")
