"""The driver of the test runtime. It does each call on a thread of its own."""

import argparse
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from runtime import Json, Session
from variants import VARIANTS

FEATURES = ["immediate", "now", "keys", "receipts", "restart", "steer", "cancel", "disk"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("variant", nargs="?", default="sound", choices=VARIANTS)
parser.add_argument("--without", nargs="+", default=[], choices=[*FEATURES, "abort", "at_rest"])
parser.add_argument("--list", action="store_true", help="print each variant and what it breaks")
options = parser.parse_args()
sessions: dict[str, Session] = {}
started: Json = {}
output = threading.Lock()


def do(op: str, call: Json) -> Json:
    """Pass one call to the runtime, and return the fields of its answer."""
    if op in options.without:
        return {"error": "unsupported"}
    if op == "start":
        started.update(call)
        return {
            "name": options.variant,
            "version": "1",
            "features": [feature for feature in FEATURES if feature not in options.without],
            "tool": {"name": "nothing", "input": {}},
            "envelopes": ["</?mail>"] if options.variant == "streams" else [],
        }
    name = call["session"]
    if op == "open":
        kind, _ = VARIANTS[options.variant]
        sessions[name] = kind(name, call["model_url"], Path(started["data_dir"]))
        sessions[name].resume()
        return {"mark": f"<{name}>"} if options.variant == "streams" else {}
    session = sessions[name]
    if op == "send":
        return session.send(call)
    if op == "cancel":
        return {"outcome": session.cancel(call["message_id"])}
    if op == "at_rest":
        return {"at_rest": session.at_rest()}
    if op == "prompt":
        session.prompt(call["text"])
    elif op == "abort":
        session.abort()
    return {}


def answer(call: Json) -> None:
    """Write the answer to one call."""
    call_id = call.pop("id")
    try:
        fields = do(call.pop("op"), call)
    except Exception as error:
        fields = {"error": repr(error)}
    with output:
        sys.stdout.write(json.dumps({"id": call_id, **fields}) + "\n")
        sys.stdout.flush()


if options.list:
    for name, (_, breaks) in VARIANTS.items():
        print(name, breaks or "-")
    sys.exit()
pool = ThreadPoolExecutor(32)
for line in sys.stdin.buffer:
    pool.submit(answer, json.loads(line))
os._exit(0)
