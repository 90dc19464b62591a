"""The least adapter: each idle session gets its oldest message."""

from itertools import count

from inbox_conformance import serve_adapter, wire

numbers = count(1)
idle: dict[str, bool] = {}
waiting: list[wire.Message] = []
machine = ""


def handle(line: wire.Input) -> wire.Reply:
    """Take one input, and give its reply."""
    global machine
    outputs: list[wire.Output] = []
    if line["type"] == "init":
        print("starting")
        machine = line["machine"]
        idle.update({it["session_id"]: it["state"] == "idle" for it in line["sessions"]})
        outputs.append(
            {"type": "ready", "protocol": 1, "name": "least", "version": "1", "profiles": []}
        )
    elif line["type"] == "session":
        idle[line["session_id"]] = line["state"] == "idle"
    elif line["type"] == "inject":
        message: wire.Message = {
            "message_id": f"{machine}-{next(numbers)}",
            "machine": machine,
            "session_id": line["request"]["session_id"],
            "kind": "message",
            "text": line["request"]["text"],
        }
        waiting.append(message)
        receipt: wire.Receipt = {"accepted": True, "message_id": message["message_id"]}
        outputs.append({"type": "receipt", "call": line["call"], "receipt": receipt})
    for message in list(waiting):
        session = message["session_id"]
        if idle[session]:
            idle[session] = False
            waiting.remove(message)
            outputs.append(
                {
                    "type": "offer",
                    "call": next(numbers),
                    "session_id": session,
                    "messages": [message],
                }
            )
    return {"outputs": outputs}


serve_adapter(handle)
