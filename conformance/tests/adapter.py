"""A node with the faults that its arguments name, and what they declare: `features=keys,now`."""

import json
import os
import socket
import sys
import time
import uuid
from collections.abc import Iterator

faults = set(sys.argv[1:])
declared = {it.split("=")[0]: it.split("=")[1].split(",") for it in faults if "=" in it}
busy = {}
waiting = []
calls = iter(range(1, 1 << 53))


def misbehave() -> None:
    """Break the wire, in place of the reply to a request."""
    print("last words \x1b[31m<b>```", file=sys.stderr, flush=True)
    if "exits" in faults:
        sys.exit(3)
    if "lingers" in faults:
        # The test sees this socket close once both processes are gone.
        witness = socket.socket(socket.AF_UNIX)
        witness.connect("witness")
        if os.fork():
            witness.send(b"!")
        time.sleep(600)


def accept(line: dict) -> dict:
    """Queue a request, and give its receipt."""
    request = line["request"]
    message = {
        "message_id": str(uuid.uuid4()) if "uuids" in faults else f"{os.getpid()}-{next(calls)}",
        "machine": machine,
        "session_id": request["session_id"],
        "kind": "message",
        "text": request["text"].strip() if "trims" in faults else request["text"],
    }
    waiting.extend([message] * (2 if "repeats" in faults else 0 if "says-yes" in faults else 1))
    receipt = {"accepted": True, "message_id": message["message_id"]}
    return {"type": "receipt", "call": line["call"] + ("wrong-call" in faults), "receipt": receipt}


def offers() -> Iterator[dict]:
    """Offer each idle session its oldest message, or all of them."""
    for session in [session for session in busy if not busy[session]]:
        seen = waiting[:9] if "starves" in faults else waiting
        mail = [message for message in seen if message["session_id"] == session]
        mail = mail if "batches" in faults else mail[:1]
        if mail:
            busy[session] = True
            for message in mail:
                waiting.remove(message)
            yield {"type": "offer", "call": next(calls), "session_id": session, "messages": mail}


for line in map(json.loads, sys.stdin.buffer):
    outputs = []
    if line["type"] == "init":
        machine = line["machine"]
        busy = {session["session_id"]: session["state"] == "busy" for session in line["sessions"]}
        name = "<b>`x`\x1b[2J" if "odd-name" in faults else "toy"
        ready = {"type": "ready", "protocol": 1, "name": name, "version": "1", "profiles": []}
        outputs = [ready | declared]
    elif line["type"] == "session":
        busy[line["session_id"]] = line["state"] == "busy"
    elif line["type"] == "inject" and "does-nothing" not in faults:
        misbehave()
        outputs = [accept(line)]
    tick = line["now_ms"] if "spins" in faults else None
    print(json.dumps({"outputs": [*outputs, *offers()], "next_tick_ms": tick}), flush=True)
