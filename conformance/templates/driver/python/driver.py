"""An inbox-conformance driver: it passes each call on to the runtime, and writes the answer.

Change the places marked YOUR RUNTIME. Keep no queue, key table or retry here: it would pass the
rules in your runtime's place. Standard output is for answers, so log to standard error.
"""

import json
import sys
import threading
import traceback
from typing import Any

from runtime import Session  # YOUR RUNTIME: its own client, or the command that starts it.

Json = dict[str, Any]
sessions: dict[str, Session] = {}
output = threading.Lock()


def do(call: Json) -> Json:
    """Make one call, and return the fields of its answer. None waits for a turn to end."""
    op = call["op"]
    if op == "start":
        # YOUR RUNTIME: start it, with its files in call["data_dir"]. List only what it has, out of
        # immediate, now, keys, receipts, restart, steer, cancel and disk.
        return {"name": "my-runtime", "version": "0.1.0", "features": ["immediate", "now", "keys"]}
    if op == "open":
        # YOUR RUNTIME: make a session that has call["model_url"] as its model's base URL.
        sessions[call["session"]] = Session(call["session"], call["model_url"])
        return {}
    session = sessions[call["session"]]
    if op == "prompt":
        session.prompt(call["text"])  # YOUR RUNTIME: what a person's typing does.
        return {}
    if op == "send":
        # YOUR RUNTIME: its way to send a message. A refusal is an answer, and no error.
        message_id = session.send(
            call["text"], call["delivery"], call.get("strict", False), call.get("idempotency_key")
        )
        return {"accepted": message_id is not None, "message_id": message_id}
    if op == "abort":
        session.abort()  # YOUR RUNTIME: interrupt the turn, or answer "unsupported".
        return {}
    if op == "at_rest":
        return {"at_rest": session.is_idle()}  # YOUR RUNTIME: its own word, or "unsupported".
    return {"error": "unsupported"}


def answer(call: Json) -> None:
    """Write the answer to one call."""
    try:
        fields = do(call)
    except Exception as error:
        traceback.print_exc()
        fields = {"error": repr(error)}
    with output:
        print(json.dumps({"id": call["id"], **fields}), flush=True)


if __name__ == "__main__":
    # A thread for each call, so that callers really meet in the runtime.
    for line in sys.stdin.buffer:
        threading.Thread(target=answer, args=[json.loads(line)], daemon=True).start()
    # YOUR RUNTIME: the input has ended, so stop it.
