"""The Python node on one of the stores in `stores.py`, with the feature `disk`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from stores import STORES

sys.path.append(str(Path(__file__).parents[2] / "adapters/python"))
from inbox_node import machine
from inbox_node.node import Node

STORAGE_ERROR = {
    "accepted": False,
    "queued": False,
    "downgraded": False,
    "delivery_requested": "after_turn",
    "delivery_effective": "none",
    "reason": "storage_error",
    "idempotency_status": "new",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("store", nargs="?", default="sqlite-full", choices=STORES)
parser.add_argument("--rejects", action="store_true", help="on a full disk, in place of exiting")
parser.add_argument("--list", action="store_true", help="print each store and what it breaks")
options = parser.parse_args()
if options.list:
    sys.exit(print("\n".join(f"{name} {breaks}" for name, (_, breaks) in STORES.items())))
vars(machine)["Store"] = STORES[options.store][0]

init: dict[str, Any] = {}
for line in sys.stdin.buffer:
    event = json.loads(line)
    if event["type"] == "init":
        init, node = event, Node(event)
    try:
        reply = node.handle(event)
    except OSError:
        if not options.rejects:
            raise
        # Memory is ahead of the disk, so the node starts over from that. No session has changed.
        node = Node(init)
        node.handle(init | {"now_ms": event["now_ms"]})
        reply = {"outputs": [{"type": "receipt", "call": event["call"], "receipt": STORAGE_ERROR}]}
    if event["type"] == "init":
        reply["outputs"][0] |= {"name": options.store, "features": ["disk"]}
    print(json.dumps(reply), flush=True)
