"""A driver for inboxd with an agent behind it. It uses only the config file and the HTTP API.

usage: inbox-conformance run --driver -- python3 adapters/inboxd/driver.py AGENT

The daemon is $INBOXD, or else the debug build of this checkout.
"""

import argparse
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from agents import AGENTS, CHECKOUT

Json = dict[str, Any]

INBOXD = Path(os.environ.get("INBOXD", CHECKOUT / "target/debug/inboxd")).absolute()
# Not `steer`: the daemon learns of a step as it happens, and so can miss a quick one.
FEATURES = ["immediate", "now", "keys", "receipts", "restart", "cancel", "disk"]
HEADING = r"Inbox message \{[^\n]*\}\n?"
# Each session has a folder, and a model URL in it. Pauses after failed turns are cut short.
CONFIG = """
machine = "a"
[params]
first_retry_ms = 10
last_retry_ms = 20
[agents.agent]
acp = {command}
permissions = "allow"
mcp = false
timeout_ms = 3_600_000
"""
POLL_SECONDS = 0.02
STARTING = "the agent is starting"
# A race plays three sessions at once, after a trial one.
KEPT_IN_A_RACE = 5


class Connection(http.client.HTTPConnection):
    """HTTP on the daemon's socket, which is in the working folder."""

    def connect(self) -> None:
        """Open the socket."""
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect("socket")


def call(method: str, *path: str, body: Json | None = None) -> Json:
    """Make one call of the API, and give the body of its answer."""
    connection = Connection("inboxd")
    try:
        url = "/v1/" + "/".join(quote(part, safe="") for part in path)
        connection.request(method, url, None if body is None else json.dumps(body))
        answer: Json = json.load(connection.getresponse())
    finally:
        connection.close()
    return answer


def done(answer: Json) -> Json:
    """Pass on an answer that is no refusal."""
    if "error" in answer or answer.get("accepted") is False:
        raise RuntimeError(json.dumps(answer))
    return answer


def sessions() -> dict[str, Json]:
    """Give the daemon's sessions, by id."""
    return {it["session_id"]: it for it in done(call("GET", "sessions"))["sessions"]}


def start_daemon() -> tuple[subprocess.Popen[bytes], str]:
    """Run the daemon on the working folder's `config.toml`, and give it with its version."""
    flags = ["--data", "data", "--config", "config.toml", "--socket", "socket", "--log", "warn"]
    daemon = subprocess.Popen(
        [INBOXD, "serve", *flags], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    )
    while daemon.poll() is None:
        try:
            return daemon, call("GET", "health")["version"]
        except OSError:
            time.sleep(POLL_SECONDS)
    raise RuntimeError("the daemon would not start")


def spent(present: list[str], new: str) -> list[str]:
    """Pick the sessions to end, since each takes a process and no `op` closes one."""
    if run := re.match(r"run\w+-", new):
        return [other for other in present if not other.startswith(run[0])]
    trial = [other for other in present if other.startswith("s0-")]
    # A folder is touched when its session is sent to, which outlasts a kill.
    return trial or sorted(present, key=os.path.getmtime)[:-KEPT_IN_A_RACE]


class Driver:
    """One method for each `op`."""

    def __init__(self, agent: str) -> None:
        self.name = agent
        self.agent = AGENTS[agent]
        self.daemon: subprocess.Popen[bytes] | None = None

    def config(self) -> str:
        """Give the daemon's config file."""
        command = ["sh", "-c", 'MODEL_URL=$(cat model-url) exec "$@"', "sh", *self.agent.command]
        return CONFIG.format(command=json.dumps(command))

    def start(self, data_dir: str, **_: object) -> Json:
        """Run the daemon. It starts the agents of an earlier run by itself."""
        os.chdir(data_dir)
        Path("config.toml").write_text(self.config())
        self.daemon, version = start_daemon()
        # A race leaves a runtime alive for as long as this took, so it has to cover the agents.
        while any(it.get("detail") == STARTING for it in sessions().values()):
            time.sleep(POLL_SECONDS * 5)
        return {
            "name": f"inboxd with {self.name}",
            "version": version,
            "features": FEATURES,
            "tool": self.agent.tool,
            "envelopes": [HEADING, *self.agent.envelopes],
        }

    def open(self, session: str, model_url: str, **_: object) -> Json:
        """Add a worker, and wait for its agent. Those that are spent go."""
        present = sessions()
        if session in present:
            return {}
        for other in spent(list(present), session):
            call("DELETE", "sessions", other)
        folder = Path(session).absolute()
        folder.mkdir(exist_ok=True)
        with open(folder / "model-url", "wb", buffering=0) as file:
            file.write(model_url.encode())
            os.fsync(file)
        new = {"session_id": session, "agent": "agent", "cwd": str(folder)}
        done(call("POST", "sessions", body=new))
        while (status := sessions()[session])["state"] == "busy":
            time.sleep(POLL_SECONDS)
        return {} if status["state"] == "idle" else {"error": status.get("detail", "it ended")}

    def prompt(self, session: str, text: str, **_: object) -> Json:
        """Send a user turn, which goes in as typed."""
        turn = {"session_id": session, "text": text, "delivery": "after_turn", "kind": "user_turn"}
        done(call("POST", "inject", body=turn))
        return {}

    def send(self, session: str, **request: object) -> Json:
        """Give the daemon's own receipt."""
        os.utime(session)
        return call("POST", "inject", body={"session_id": session, **request})

    def cancel(self, message_id: str, **_: object) -> Json:
        """Give the daemon's own outcome."""
        answer = call("POST", "messages", message_id, "cancel")
        unknown = answer.get("error") == "unknown_message"
        return {"outcome": "unknown_message"} if unknown else done(answer)

    def at_rest(self, session: str, **_: object) -> Json:
        """Say whether the session is idle, with no mail about to start a turn."""
        status = sessions()[session]
        return {"at_rest": status["state"] == "idle" and "wait_reason" not in status}

    def abort(self, session: str, **_: object) -> Json:
        """Refuse: the API interrupts no turn."""
        return {"error": "unsupported"}

    def stop(self) -> None:
        """End all that was started."""
        if self.daemon:
            self.daemon.terminate()
            self.daemon.wait()


def serve(driver: Driver) -> None:
    """Do each call on a thread of its own, until the input ends."""
    output = threading.Lock()

    def answer(fields: Json) -> None:
        call_id = fields.pop("id")
        try:
            result = getattr(driver, fields.pop("op"))(**fields)
        except Exception as error:
            result = {"error": repr(error)}
        with output:
            print(json.dumps({"id": call_id, **result}), flush=True)

    pool = ThreadPoolExecutor(64)
    for line in sys.stdin.buffer:
        pool.submit(answer, json.loads(line))
    driver.stop()
    os._exit(0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=AGENTS)
    serve(Driver(parser.parse_args().agent))
