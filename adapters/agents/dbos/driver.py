"""The driver of DBOS on SQLite. A message is an enqueued workflow, and its key is that one's id."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

from agent import turn
from dbos import DBOS, SetEnqueueOptions, SetWorkflowID


def turns(prefix: str, *statuses: str) -> list[str]:
    """Return the ids of a session's workflows. SQLite's own match of a prefix ignores case."""
    found = DBOS.list_workflows(workflow_id_prefix=prefix, status=list(statuses))
    return [each.workflow_id for each in found if each.workflow_id.startswith(prefix)]


def do(op: str, call: dict[str, Any]) -> dict[str, Any]:
    """Pass one call to DBOS, and return the fields of its answer."""
    if op == "start":
        os.chdir(call["data_dir"])
        DBOS(config={"name": "agent", "system_database_url": "sqlite:///dbos.sqlite"})
        DBOS.launch()
        DBOS.register_queue("turns", partition_concurrency=1, polling_interval_sec=0.05)
        features = ["now", "keys", "restart"]
        return {"name": "dbos", "version": version("dbos"), "features": features}
    folder, prefix = Path(call["session"]), f"{call['session']}/"
    if op == "open":
        if not folder.exists():
            folder.mkdir()
            (folder / "model_url").write_text(call["model_url"])
    elif op == "at_rest":
        return {"at_rest": not turns(prefix, "ENQUEUED", "PENDING")}
    elif op == "abort":
        for running in turns(prefix, "PENDING"):
            DBOS.cancel_workflow(running)
    else:
        workflow_id = prefix + call.get("idempotency_key", str(uuid4()))
        with SetWorkflowID(workflow_id), SetEnqueueOptions(queue_partition_key=prefix):
            handle = DBOS.enqueue_workflow("turns", turn, folder, call["text"])
        return {"accepted": True, "message_id": handle.workflow_id}
    return {}


def answer(call: dict[str, Any]) -> None:
    """Write the answer to one call."""
    try:
        fields = do(call["op"], call)
    except Exception as error:
        fields = {"error": repr(error)}
    print(json.dumps({"id": call["id"], **fields}) + "\n", end="", flush=True)


ThreadPoolExecutor(16).map(answer, map(json.loads, sys.stdin))
# DBOS's own threads would keep this process alive.
os._exit(0)
