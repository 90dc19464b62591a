"""An inbox-conformance adapter: reads one JSON line, asks the runtime, writes one JSON line.

This file only translates. The decisions that are judged belong in runtime.py.
Standard output is for replies alone, so log with print(..., file=sys.stderr).
"""

import json
import sys
from itertools import count
from typing import Any

from runtime import Json, Runtime

# The harness judges only the profiles and features named here, so claim what your runtime has.
# The stand-in also keeps "keys", "checks" and "receipts". `inbox-conformance list` shows them all.
READY = {
    "type": "ready",
    "protocol": 1,
    "name": "my-runtime",
    "version": "0.1.0",
    "profiles": ["queue"],
    "features": ["immediate", "now"],
}


def main() -> None:
    """Serve inputs until the harness closes standard input."""
    outputs: list[Json] = []
    calls = count(1)

    def offer(session_id: str, messages: list[Json]) -> None:
        outputs.append(
            {"type": "offer", "call": next(calls), "session_id": session_id, "messages": messages}
        )

    # Bytes, because JSON lines are UTF-8 whatever the locale says.
    for line in sys.stdin.buffer:
        event: dict[str, Any] = json.loads(line)
        if event["type"] == "init":
            outputs.append(READY)
            runtime = Runtime(event["machine"], event["params"], deliver=offer)
            for session in event["sessions"]:
                runtime.set_busy(session["session_id"], busy=session["state"] == "busy")
        elif event["type"] == "session":
            runtime.set_busy(event["session_id"], busy=event["state"] == "busy")
        elif event["type"] == "inject":
            receipt = runtime.send(event["caller"], event.get("request"))
            outputs.append({"type": "receipt", "call": event["call"], "receipt": receipt})
        # Until you declare more, other inputs need only an empty reply.
        print(json.dumps({"outputs": outputs}), flush=True)
        outputs.clear()


if __name__ == "__main__":
    main()
