"""The driver of LangGraph's dev server: a thread for each session, and a run for each message."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from subprocess import PIPE, Popen
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from langgraph_sdk import errors, get_sync_client

SERVE = "-m langgraph_cli dev --no-browser --no-reload --n-jobs-per-worker 200 --config"
client = get_sync_client(url="http://127.0.0.1:2024")


def do(op: str, call: dict[str, Any]) -> dict[str, Any]:
    """Pass one call to the server, and return the fields of its answer."""
    thread = str(uuid5(NAMESPACE_URL, call.get("session", "")))
    if op == "start":
        command = [sys.executable, *SERVE.split(), f"{sys.path[0]}/langgraph.json"]
        log = Popen(command, stdout=PIPE, text=True).stdout
        next(line for line in log or [] if "background workers" in line)
        Popen(["cat"], stdin=log, stdout=sys.stderr)
        client.assistants.search()
        features = ["immediate", "now"]
        return {"name": "langgraph", "version": version("langgraph-api"), "features": features}
    if op == "open":
        client.threads.create(thread_id=thread, metadata={"model_url": call["model_url"]})
    elif op == "at_rest":
        waits = client.runs.list(thread, status="pending")
        return {"at_rest": not waits and not client.runs.list(thread, status="running")}
    elif op == "abort":
        for run in client.runs.list(thread, status="running"):
            client.runs.cancel(thread, run["run_id"])
    else:
        delivery, words = call.get("delivery"), {"texts": [call["text"]]}
        is_strict = delivery == "immediate" or (delivery == "now" and call.get("strict"))
        strategy = "reject" if is_strict else "enqueue"
        try:
            run = client.runs.create(thread, "agent", input=words, multitask_strategy=strategy)
        except errors.ConflictError:
            return {"accepted": False}
        return {"accepted": True, "message_id": run["run_id"]}
    return {}


def answer(call: dict[str, Any]) -> None:
    """Write the answer to one call."""
    try:
        fields = do(call["op"], call)
    except Exception as error:
        fields = {"error": repr(error)}
    print(json.dumps({"id": call["id"], **fields}) + "\n", end="", flush=True)


ThreadPoolExecutor(16).map(answer, map(json.loads, sys.stdin))
