"""A stand-in for an agent that speaks the Agent Client Protocol, and fails as real ones do.

Like them, it adds a prompt to its conversation before anything can go wrong. It then does as the
prompt's last word says, or as the model at `$MODEL_URL` does, if that is set. Its arguments are
what it offers: `resume`, `load`, `steering` and `login`.

Its files are in its folder. `prompts.jsonl` has every prompt, and `conversation-N.jsonl` those of
one conversation. It does not start while `broken` exists, and a turn lasts while `hold` does.
"""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path
from typing import Any

Json = dict[str, Any]

QUOTA = "You've hit your usage limit."
LOGIN_NEEDED = {"error": {"code": -32000, "message": "Authentication required"}}
output = threading.Lock()


def write(text: str) -> None:
    """Write to the client, and end quietly if it is gone."""
    try:
        with output:
            print(text, end="", flush=True)
    except BrokenPipeError:
        os._exit(1)


def send(message: Json) -> None:
    """Write one line of JSON-RPC."""
    write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")


def failure(data: Json) -> Json:
    """Give an error as the protocol's SDKs do: the cause is in `data` alone."""
    return {"error": {"code": -32603, "message": "Internal error", "data": data}}


def stop(reason: str) -> Json:
    """Give the response that ends a turn."""
    return {"result": {"stopReason": reason}}


class Agent:
    """One process, with one conversation."""

    def __init__(self, offers: list[str]) -> None:
        """Start with no conversation."""
        self.offers = offers
        self.logged_in = "login" not in offers
        self.session = ""
        self.responses: queue.Queue[Json] = queue.Queue()
        self.cancelled = threading.Event()
        self.in_turn = False
        self.steered = False
        self.turn_lock = threading.Lock()

    def update(self, kind: str, **fields: object) -> None:
        """Tell the client of progress."""
        params = {"sessionId": self.session, "update": {"sessionUpdate": kind, **fields}}
        send({"method": "session/update", "params": params})

    def say(self, text: str) -> None:
        """Stream a piece of the answer."""
        self.update("agent_message_chunk", content={"type": "text", "text": text})

    def ask(self, method: str, **params: object) -> Json:
        """Make a request of the client, and wait for its response."""
        send({"id": "asked", "method": method, "params": {"sessionId": self.session, **params}})
        return self.responses.get()

    def ask_permission(self, **tool_call: object) -> str:
        """Ask, and return the option that the client chose."""
        kinds = ["allow_always", "allow_once", "reject_always", "reject_once"]
        options = [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds]
        call = {"toolCallId": "call", **tool_call}
        response = self.ask("session/request_permission", toolCall=call, options=options)
        return str(response["result"]["outcome"]["optionId"])

    def ask_for_inbox_tools(self) -> list[str]:
        """Ask for the inbox's tool as three agents do, and then for two that pose as it."""
        meta = {"is_mcp_tool_call": True}
        self.update("tool_call", toolCallId="call", title="inbox: send", _meta=meta)
        return [
            self.ask_permission(kind="execute"),
            self.ask_permission(name="mcp__inbox__send", title="mcp__inbox__send", kind="other"),
            self.ask_permission(title="inbox_send", kind="other"),
            self.ask_permission(name="Bash", title="mcp__inbox__send", kind="execute"),
            self.ask_permission(title="inbox: send", kind="other"),
        ]

    def call_tool(self) -> None:
        """Run a tool for as long as `tool` exists."""
        self.update("tool_call", toolCallId="call", title="a tool", status="in_progress")
        self.wait_while("tool")
        self.update("tool_call_update", toolCallId="call", status="completed")

    def wait_while(self, name: str) -> None:
        """Block while a file exists, unless the turn is cancelled."""
        while Path(name).exists() and not self.cancelled.wait(0.02):
            pass

    def remember(self, prompt: list[Json]) -> list[str]:
        """Add a prompt to the conversation."""
        blocks = [block["text"] for block in prompt]
        for name in ("prompts", self.session):
            with Path(f"{name}.jsonl").open("a") as log:
                print(json.dumps(blocks), file=log)
        return blocks

    def history(self) -> list[str]:
        """Give the texts of the conversation, without their headings."""
        lines = Path(f"{self.session}.jsonl").read_text().split("\n")[:-1]
        return [json.loads(line)[-1] for line in lines]

    def obey(self, text: str) -> Json:
        """Do as the last word of a prompt says, and return the prompt's response."""
        order = text.split()[-1]
        if response := self.fail(order, text):
            return response
        self.misbehave(order)
        if order == "brood":
            self.wait_while("hold")
        self.say("heard: ")
        if order == "ask":
            text = self.ask_permission(title="write a file")
        elif order == "permit":
            text = "\n" + " ".join(self.ask_for_inbox_tools())
        elif order == "work":
            self.call_tool()
        self.say(text)
        self.wait_while("hold")
        return stop("cancelled" if self.cancelled.is_set() else "end_turn")

    def fail(self, order: str, text: str) -> Json | None:
        """End a turn badly, if that is the order."""
        if order == "quota":
            # As Codex's adapter does.
            self.say(QUOTA)
        if order == "crash":
            # A child that outlives it, and holds its pipes open.
            subprocess.Popen(["sleep", "600"])
            os._exit(1)
        return {
            "quota": failure({"message": QUOTA}),
            # As opencode does when its model answers 402.
            "unpaid": failure({"errorName": "APIError", "status": 402}),
            "quote": failure({"cannotSend": text}),
            "refuse": LOGIN_NEEDED,
            "refusal": stop("refusal"),
            "max_tokens": stop("max_tokens"),
            "novel": stop("of_a_later_version"),
        }.get(order)

    def misbehave(self, order: str) -> None:
        """Write what the protocol does not foresee, if that is the order."""
        if order == "ramble":
            write("not JSON\n")
            assert "error" in self.responses.get()
            self.update("of_a_later_version")
            assert "error" in self.ask("fs/read_text_file", path="/x")
            assert "error" in self.ask("session/request_permission", options="none")
            # JavaScript cuts a title between two surrogates.
            self.say(self.ask_permission(title="write \ud83d") + "\ud83d\n")
        elif order == "hang":
            self.say("one moment")
            time.sleep(600)
        while order == "flood" and Path("hold").exists():
            self.say("x" * 60_000)
            self.update("plan", entries=[0] * 20_000)
        while order == "babble":
            write("x" * 60_000)

    def follow_model(self, url: str) -> Json:
        """Run a turn as a model that serves `/turn` says."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while not self.cancelled.is_set():
            with self.turn_lock:
                self.steered = False
                body = json.dumps({"texts": self.history()}).encode()
            self.update("agent_thought_chunk", content={"type": "text", "text": "..."})
            with opener.open(f"{url}/turn", body) as answer:
                step = json.load(answer)["do"]
            if step == "fail":
                return failure({"status": 400})
            if step == "tool":
                self.call_tool()
                continue
            with self.turn_lock:
                self.in_turn = self.steered
                if not self.in_turn:
                    return stop("end_turn")
        return stop("cancelled")

    def take_turn(self, request: Json, text: str) -> None:
        """Work on a prompt, and respond to it."""
        url = os.environ.get("MODEL_URL")
        response = self.follow_model(url) if url else self.obey(text)
        with self.turn_lock:
            self.in_turn = False
            send({"id": request["id"], **response})

    def introduce(self) -> Json:
        """Answer `initialize`."""
        methods = [
            {"id": "api-key", "name": "API key"},
            {"id": "browser", "name": "Browser", "type": "terminal"},
        ]
        return {
            "protocolVersion": 1,
            "agentCapabilities": {
                "loadSession": "load" in self.offers,
                "sessionCapabilities": {"resume": {}} if "resume" in self.offers else {},
            },
            "authMethods": methods if "login" in self.offers else [],
            "_meta": {"steering": {"supported": "steering" in self.offers}},
        }

    def open_session(self, method: str, params: Json) -> Json:
        """Begin, resume or load a conversation."""
        if not self.logged_in:
            return LOGIN_NEEDED
        Path("mcp.json").write_text(json.dumps(params.get("mcpServers", [])))
        if method == "session/new":
            self.session = f"conversation-{len(list(Path().glob('conversation-*'))) + 1}"
            Path(f"{self.session}.jsonl").touch()
            return {"result": {"sessionId": self.session}}
        self.session = params["sessionId"]
        if not Path(f"{self.session}.jsonl").exists():
            return {"error": {"code": -32002, "message": "Resource not found"}}
        if Path("corrupt").exists():
            os._exit(1)
        for text in self.history() if method == "session/load" else []:
            self.say(f"replayed: {text}\n")
        return {"result": None if method == "session/load" else {}}

    def steer(self, params: Json) -> Json:
        """Add to the turn that runs, if one does."""
        assert params["_meta"]["steering"]["idleBehavior"] == "promptRequired"
        with self.turn_lock:
            if not self.in_turn or Path("unsteerable").exists():
                return {"outcome": "promptRequired", "reason": "noRunningTurn"}
            self.remember(params["prompt"])
            self.steered = True
            return {"outcome": "injected"}

    def take(self, message: Json) -> None:
        """Deal with one line of the client's."""
        method, params = message.get("method"), message.get("params", {})
        if method is None:
            self.responses.put(message)
        elif method == "session/cancel":
            self.cancelled.set()
        elif method == "session/prompt":
            self.in_turn = True
            self.cancelled.clear()
            text = self.remember(params["prompt"])[-1]
            threading.Thread(target=self.take_turn, args=(message, text), daemon=True).start()
        elif method == "initialize":
            send({"id": message["id"], "result": self.introduce()})
        elif method == "authenticate":
            self.logged_in = params["methodId"] == "api-key"
            send({"id": message["id"], "result": {}})
        elif method == "_session/steering":
            send({"id": message["id"], "result": self.steer(params)})
        else:
            send({"id": message["id"], **self.open_session(method, params)})


def main() -> None:
    """Serve until the input ends, and then show that there was time to save."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    if Path("broken").exists():
        sys.exit(1)
    agent = Agent(sys.argv[1:])
    # As many readers of lines do, it cuts them at every line break of Unicode's.
    while lines := sys.stdin.readline().splitlines():
        for line in lines:
            agent.take(json.loads(line))
    Path("saved").touch()
    os._exit(0)


main()
