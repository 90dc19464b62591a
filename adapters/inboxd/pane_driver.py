"""A driver for inboxd's tmux door, with an agent's terminal program in a pane for each session.

usage: inbox-conformance run --driver -- python3 adapters/inboxd/pane_driver.py AGENT

The tmux server is the driver's own, and a kill ends it with the daemon and the agents.
"""

import argparse
import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

from agents import AGENTS, CHECKOUT

from driver import POLL_SECONDS, Driver, Json, serve, sessions, spent

FEATURES = ["immediate", "now", "keys", "receipts", "restart", "cancel"]
HEADING = r'Inbox message \{[^\n]*?"\} ?'
END = r"\[end of message\] ?"
# Below what the door pastes, with room for the heading.
MAX_TEXT_BYTES = 250_000
CONFIG = f"""
machine = "a"
[params]
first_retry_ms = 100
last_retry_ms = 200
max_text_bytes = {MAX_TEXT_BYTES}
"""
SESSION = """
[sessions.{name}]
tmux = "{pane}"
tmux_socket = "tmux"
preset = "{agent}"
"""
TMUX = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux"]


def tmux(*arguments: str) -> bool:
    """Run a command on the driver's server, and say whether it worked."""
    command = [*TMUX, "-N", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def pane_of(session: str) -> str:
    """Name a session's pane, in characters that mean nothing to tmux."""
    return session.encode().hex()


class PaneDriver(Driver):
    """Sessions come and go by a reload of the config."""

    def __init__(self, agent: str) -> None:
        super().__init__(agent)
        self.server: subprocess.Popen[bytes] | None = None
        self.panes: set[str] = set()
        self.reloading = threading.Lock()

    def config(self) -> str:
        """Give the daemon's config file."""
        tables = (
            SESSION.format(name=json.dumps(name), pane=pane_of(name), agent=self.name)
            for name in self.panes
        )
        return CONFIG + "".join(tables)

    def start(self, data_dir: str, **_: object) -> Json:
        """Run the daemon, and tmux in the foreground."""
        started = super().start(data_dir)
        Path("tmux").unlink(missing_ok=True)
        self.server = subprocess.Popen(
            [*TMUX, "-D"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env={"PATH": os.environ["PATH"]},
        )
        while not tmux("list-buffers") and self.server.poll() is None:
            time.sleep(POLL_SECONDS)
        return started | {
            "name": f"inboxd with {self.name} in a pane",
            "features": FEATURES,
            "params": {"max_text_bytes": MAX_TEXT_BYTES},
            "envelopes": [HEADING, END, *self.agent.envelopes],
        }

    def open(self, session: str, model_url: str, **_: object) -> Json:
        """Start an agent in a pane, and wait for its prompt. Those that are spent go."""
        pane, is_new = pane_of(session), session not in sessions()
        with self.reloading:
            for other in spent(list(self.panes), session):
                tmux("kill-session", "-t", f"={pane_of(other)}")
                self.panes.remove(other)
            Path(session).mkdir(exist_ok=True)
            terminal = str(CHECKOUT / "adapters/agents/terminal")
            program = ["env", f"MODEL_URL={model_url}", terminal, session, self.name]
            if not self.daemon or not tmux("new-session", "-d", "-s", pane, *program):
                return {"error": "tmux would not open a pane"}
            self.panes.add(session)
            Path("config.new").write_text(self.config())
            Path("config.new").replace("config.toml")
            self.daemon.send_signal(signal.SIGHUP)
        while "no door" in sessions().get(session, {"detail": "no door"}).get("detail", ""):
            time.sleep(POLL_SECONDS)
        # Mail from before a kill starts a turn at once, so only a new session is seen idle.
        while is_new and (status := sessions()[session])["state"] != "idle":
            if status["state"] == "ended":
                return {"error": status.get("detail", "it ended")}
            time.sleep(POLL_SECONDS * 5)
        return {}

    def abort(self, session: str, **_: object) -> Json:
        """Press Escape, twice for opencode."""
        keys = ["Escape"] * (2 if self.name == "opencode" else 1)
        pressed = all(tmux("send-keys", "-t", f"={pane_of(session)}:", key) for key in keys)
        return {} if pressed else {"error": "the pane is gone"}

    def stop(self) -> None:
        """End all that was started."""
        super().stop()
        if self.server:
            self.server.terminate()
            self.server.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=[name for name in AGENTS if name != "stand-in"])
    serve(PaneDriver(parser.parse_args().agent))
