"""An adapter that puts the real daemon under the scenarios of `disk`, which no driver can play.

usage: inbox-conformance run SCENARIO... -- python3 adapters/inboxd/disk_adapter.py

It uses only the config file and the HTTP API. The daemon keeps its real clock, so this serves only
stories in which no time passes, and one caller sends `after_turn` mail.
"""

import json
import os
import socket
import sys
import time
from pathlib import Path

from driver import POLL_SECONDS, Json, call, done, sessions, start_daemon

PROFILES = ["inbox", "queue", "wake", "durable"]
EXIT_STATUS = {"ok": 0, "failed": 1, "busy": 80, "draft": 81, "unknown": 82}
# A command door that hands its offer to this process, and exits with the byte that it gets back.
DOOR = """
import socket, sys
adapter = socket.socket(socket.AF_UNIX)
adapter.connect("\\0" + sys.argv[1])
adapter.sendall(sys.stdin.buffer.read())
sys.exit(ord(adapter.recv(1) or b"\\x52"))
"""


class Adapter:
    """One method for each type of input. It gives the outputs, but for offers."""

    def __init__(self) -> None:
        self.name = f"inboxd-door-{os.getpid()}"
        self.doors = socket.socket(socket.AF_UNIX)
        self.doors.bind("\0" + self.name)
        self.doors.listen()
        self.owners: dict[str, str] = {}
        self.open_offers: dict[int, tuple[socket.socket, Json]] = {}
        self.last_call = 0

    def init(self, data_dir: str, machine: str, sessions: list[Json], **_: object) -> list[Json]:
        """Run the daemon, with a door for each session."""
        os.chdir(data_dir)
        door = json.dumps([sys.executable, "-Sc", DOOR, self.name])
        tables = [f"[sessions.{json.dumps(it['session_id'])}]\ncommand = {door}" for it in sessions]
        Path("config.toml").write_text("\n".join([f'machine = "{machine}"', *tables]))
        self.daemon, version = start_daemon()
        for session in sessions:
            self.session(**session)
        ready = {"type": "ready", "protocol": 1, "name": "inboxd", "version": version}
        return [ready | {"profiles": PROFILES, "features": ["disk"]}]

    def session(self, session_id: str, state: str, owner: str, **_: object) -> list[Json]:
        """Report as a hook would."""
        self.owners[session_id] = owner
        done(call("PUT", "sessions", session_id, body={"state": state}))
        return []

    def inject(self, request: Json, **_: object) -> list[Json]:
        """Give the daemon's own receipt."""
        return [{"type": "receipt", "receipt": call("POST", "inject", body=request)}]

    def offer_result(self, number: int, outcome: str, **_: object) -> list[Json]:
        """Let the door exit, and wait until the daemon has taken that in."""
        door, message = self.open_offers.pop(number)
        with door:
            door.send(bytes([EXIT_STATUS[outcome]]))
        while call("GET", "messages", message["message_id"]).get("wait_reason") == "attempt":
            time.sleep(POLL_SECONDS)
        return []

    def read(self, session_id: str, **_: object) -> list[Json]:
        """Read as the session's owner."""
        mail = done(call("POST", "sessions", session_id, "read"))
        return [{"type": "mail", "messages": self.from_owner(mail)}]

    def inspect(self, **_: object) -> list[Json]:
        """List each session's mail."""
        lists = [done(call("GET", "sessions", it, "messages"))["messages"] for it in self.owners]
        return [{"type": "state", "messages": [message for mail in lists for message in mail]}]

    def tick(self, **_: object) -> list[Json]:
        """Do nothing: the daemon has a clock of its own."""
        return []

    def offers(self) -> list[Json]:
        """Wait for the door of each attempt that the daemon has begun."""
        attempts = sum(it.get("wait_reason") == "attempt" for it in sessions().values())
        offers = []
        while len(self.open_offers) < attempts:
            door, _ = self.doors.accept()
            with door.makefile("rb") as lines:
                offer = json.loads(lines.readline())
            self.last_call += 1
            self.open_offers[self.last_call] = (door, offer["messages"][0])
            offer |= {"type": "offer", "call": self.last_call, "messages": self.from_owner(offer)}
            offers.append(offer)
        return offers

    def from_owner(self, mail: Json) -> list[Json]:
        """Give this user's messages the name that the scenario has for their caller."""
        return [it | {"caller": self.owners[it["session_id"]]} for it in mail["messages"]]


if __name__ == "__main__":
    adapter = Adapter()
    for line in sys.stdin.buffer:
        fields = json.loads(line)
        number = fields.pop("call", None)
        answers = getattr(adapter, fields["type"])(number=number, **fields)
        outputs = [answer | {"call": number} for answer in answers] + adapter.offers()
        print(json.dumps({"outputs": outputs}), flush=True)
    adapter.daemon.terminate()
    adapter.daemon.wait()
