"""A small runtime and its driver. Each argument is a fault, or an odd but lawful choice."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from urllib.request import urlopen

QUIRKS = set(sys.argv[1:])
lock = threading.RLock()
sessions = {}


class Session:
    """A conversation, and the mail that waits for it."""

    def __init__(self, url: str) -> None:
        self.url, self.texts, self.waiting, self.turns = url, [], [], 0
        self.gave_up = threading.Event()

    def start(self, texts: list[str]) -> None:
        """Start a turn with these texts."""
        if "trims" in QUIRKS:
            texts = [text.strip() for text in texts]
        if "wraps" in QUIRKS:
            texts = ["\n".join(f"<mail>{text}</mail>" for text in texts)]
        self.texts += texts
        if "no-history" in QUIRKS:
            self.texts = texts
        if "window" in QUIRKS:
            self.texts = self.texts[-2:]
        self.turns += 1
        threading.Thread(target=self.turn, daemon=True).start()

    def turn(self) -> None:
        """Call the model until it ends the turn, and go on with the mail."""
        if "polls" in QUIRKS:
            time.sleep(0.25)
        if "gives-up" in QUIRKS:
            with contextlib.suppress(TimeoutError):
                self.ask(timeout=0.1)
            self.gave_up.set()
        order = "end" if "never-calls" in QUIRKS else "tool"
        while order == "tool":
            order = self.ask()
            if order == "tool" and "steers" in QUIRKS and "misses-steps" not in QUIRKS:
                self.texts, self.waiting = self.texts + self.waiting, []
            if order == "fail" and "retries" in QUIRKS:
                self.ask()
        with lock:
            self.turns -= 1
            if "forgets" not in QUIRKS and not (order == "fail" and "holds" in QUIRKS):
                self.wake()

    def ask(self, timeout: float = 600) -> str:
        """Make one model call."""
        body = json.dumps({"texts": self.texts}).encode()
        with urlopen(f"{self.url}/turn", body, timeout) as response:
            return json.load(response)["do"]

    def wake(self) -> None:
        """Start a turn if mail waits."""
        if self.waiting and (not self.turns or "intrudes" in QUIRKS):
            mail, self.waiting = self.waiting, []
            self.start(mail * (2 if "repeats" in QUIRKS else 1))


def do(op: str, call: dict) -> dict:
    if op == "start":
        child = subprocess.Popen(["sleep", "600"])
        with open("children", "a") as children:
            print(child.pid, file=children)
        envelopes = ["</?mail>"] if "declares-envelope" in QUIRKS else []
        features = ["steer"] if "steers" in QUIRKS else []
        return {"name": "toy", "version": "1", "features": features, "envelopes": envelopes}
    if op == "open":
        sessions[call["session"]] = Session(call["model_url"])
        return {}
    session = sessions[call["session"]]
    if op == "prompt":
        held, session.waiting = session.waiting, []
        session.start([*held, call["text"]])
        return {}
    if op == "send":
        if "dies" in QUIRKS:
            print("out of luck", file=sys.stderr, flush=True)
            os._exit(3)
        if "gives-up" in QUIRKS:
            session.gave_up.wait()
            time.sleep(0.5)
        if "hangs" in QUIRKS:
            time.sleep(600)
        if "has-one-queue" in QUIRKS and any(it.turns for it in sessions.values() if it != session):
            with open("crowded", "w"):
                return {"accepted": True}
        session.waiting.append(call["text"])
        session.wake()
        return {"accepted": True}
    if op == "at_rest" and "no-at-rest" not in QUIRKS:
        return {"at_rest": not session.turns}
    return {"error": "unsupported"}


for line in sys.stdin:
    call = json.loads(line)
    with lock:
        answer = json.dumps({"id": call["id"], **do(call["op"], call)})
    for _ in range(2 if call["op"] == "send" and "answers-twice" in QUIRKS else 1):
        print(answer, flush=True)
