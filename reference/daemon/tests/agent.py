"""An agent that speaks the Agent Client Protocol, and does as the last word of each prompt says.

It appends each prompt to `prompts.jsonl`, and refuses to start while the file `broken` exists.
"""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def send(message: Json) -> None:
    """Write one line of JSON-RPC."""
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def say(text: str) -> None:
    """Stream a piece of the answer."""
    update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
    send({"method": "session/update", "params": {"sessionId": "one", "update": update}})


def ask_permission() -> str:
    """Ask, and return the option that the client chose."""
    kinds = ["allow_always", "allow_once", "reject_always", "reject_once"]
    params = {
        "sessionId": "one",
        "toolCall": {"toolCallId": "call", "title": "write a file"},
        "options": [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds],
    }
    send({"id": "permission", "method": "session/request_permission", "params": params})
    return str(json.loads(sys.stdin.readline())["result"]["outcome"]["optionId"])


def wait_while_held() -> None:
    """Block while the file `hold` exists."""
    while Path("hold").exists():
        time.sleep(0.02)


def take_turn(blocks: list[str]) -> Json:
    """Work on a prompt, and return its response."""
    with Path("prompts.jsonl").open("a") as log:
        print(json.dumps(blocks), file=log)
    order = blocks[-1].split()[-1]
    if order == "refuse":
        return {"error": {"code": -32000, "message": "log in first"}}
    if order == "crash":
        # A child that outlives it, and holds its pipes open.
        subprocess.Popen(["sleep", "600"])
        sys.exit(1)
    if order == "ramble":
        print("not JSON", flush=True)
        assert "error" in json.loads(sys.stdin.readline())
        update = {"sessionUpdate": "of_a_later_version"}
        send({"method": "session/update", "params": {"sessionId": "one", "update": update}})
        send(
            {
                "id": "read",
                "method": "fs/read_text_file",
                "params": {"sessionId": "one", "path": "/x"},
            }
        )
        assert "error" in json.loads(sys.stdin.readline())
    if order == "brood":
        wait_while_held()
    say("heard: ")
    say(ask_permission() if order == "ask" else blocks[-1])
    wait_while_held()
    return {"result": {"stopReason": "end_turn"}}


def main() -> None:
    """Serve until the input ends, and then show that there was time to save."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    if Path("broken").exists():
        sys.exit(1)
    while line := sys.stdin.readline():
        request = json.loads(line)
        if request["method"] == "initialize":
            answer: Json = {"result": {"protocolVersion": 1}}
        elif request["method"] == "session/new":
            answer = {"result": {"sessionId": "one"}}
        else:
            answer = take_turn([block["text"] for block in request["params"]["prompt"]])
        send({"id": request["id"], **answer})
    Path("saved").touch()


main()
