"""A small agent runtime, which stands in for yours. Delete it once driver.py calls your own.

It knows nothing of the harness but the URL of its model. `inbox-conformance explain RULE`
describes each rule that a comment cites.
"""

from __future__ import annotations

import http.client
import json
import threading
from contextlib import closing
from urllib.parse import urlsplit


class Session:
    """A conversation, and the mail that waits for its turn to end."""

    def __init__(self, name: str, model_url: str) -> None:
        self.name = name
        self.model = urlsplit(model_url)
        self.lock = threading.RLock()
        self.turn: threading.Thread | None = None
        self.texts: list[str] = []
        self.waiting: list[str] = []
        self.keys: dict[str, tuple[object, str]] = {}
        self.accepted = 0

    def prompt(self, text: str) -> None:
        """Start a turn with a person's words."""
        with self.lock:
            self._start_turn([text])

    def send(self, text: str, delivery: str, strict: bool, key: str | None) -> str | None:
        """Take a message and return its id, or refuse it."""
        content = (text, delivery, strict)
        with self.lock:
            if key in self.keys:
                first_content, first_id = self.keys[key]
                return first_id if content == first_content else None  # AC-5, KEY-1
            if not self.turn:
                self._start_turn([text])  # AC-3
            elif delivery == "immediate" or (delivery == "now" and strict):
                return None  # AC-1
            else:
                self.waiting.append(text)  # AC-2, AC-4
            self.accepted += 1
            message_id = f"{self.name}/{self.accepted}"
            if key is not None:
                self.keys[key] = (content, message_id)
            return message_id

    def abort(self) -> None:
        """Interrupt the running turn."""
        self._end_turn(self.turn)

    def is_idle(self) -> bool:
        """Tell whether no turn runs, and none will start by itself."""
        with self.lock:
            return self.turn is None

    def _start_turn(self, texts: list[str]) -> None:
        self.texts = self.texts + texts
        self.turn = threading.Thread(target=self._run_turn, args=[self.texts], daemon=True)
        self.turn.start()

    def _run_turn(self, texts: list[str]) -> None:
        turn = threading.current_thread()
        try:
            while self.turn is turn and self._ask_model(texts) == "tool":
                pass  # A real runtime runs the tool here.
        finally:
            self._end_turn(turn)

    def _end_turn(self, turn: threading.Thread | None) -> None:
        # Looking for mail and becoming idle are one step, or a send could fall between them.
        with self.lock:
            if self.turn is not turn:
                return
            if self.waiting:
                mail, self.waiting = self.waiting, []
                self._start_turn(mail)  # MSG-4, QUEUE-2
            else:
                self.turn = None

    def _ask_model(self, texts: list[str]) -> str:
        # OpenAI's and Anthropic's clients work at the same URL. This is the way that needs neither.
        with closing(http.client.HTTPConnection(self.model.netloc)) as connection:
            body = json.dumps({"texts": texts}).encode()
            connection.request("POST", f"{self.model.path}/turn", body)
            return str(json.load(connection.getresponse())["do"])
