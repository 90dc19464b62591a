"""A concurrent runtime that keeps every rule that a driver can be judged on.

Each session has a lock, a journal, and a thread for as long as it is busy. `variants.py` replaces
single methods to plant races, and to make other lawful choices.
"""

import http.client
import json
import os
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

Json = dict[str, Any]


class Session:
    """One conversation and its mail. Whatever changes them is a record in the journal first."""

    def __init__(self, name: str, model_url: str, data_dir: Path) -> None:
        self.name = name
        self.model_url = model_url
        self.lock = threading.RLock()
        self.busy = False
        self.aborted = False
        self.call: socket.socket | None = None
        self.texts: list[str] = []
        self.mail: dict[str, Json] = {}
        self.waiting: list[str] = []
        self.cancelled: set[str] = set()
        self.keys: dict[str, str] = {}
        self.journal = self.recover(data_dir / f"{quote(name, safe='')[:200]}.jsonl")

    def recover(self, path: Path) -> int:
        """Replay the journal, without a last line that was cut short, and open it to append."""
        journal = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        whole = path.read_bytes().rpartition(b"\n")
        os.ftruncate(journal, len(whole[0] + whole[1]))
        for line in whole[0].splitlines():
            self.apply(json.loads(line))
        return journal

    def apply(self, record: Json) -> None:
        """Do in memory what a record says."""
        if mail := record.get("file"):
            self.mail[mail["id"]] = mail
            self.waiting.append(mail["id"])
            if key := mail["request"].get("idempotency_key"):
                self.keys[key] = mail["id"]
        gone = [*record.get("take", []), *record.get("cancel", [])]
        self.waiting = [each for each in self.waiting if each not in gone]
        self.cancelled.update(record.get("cancel", []))
        self.texts += record.get("say", [])

    def store(self, record: Json) -> None:
        """Make a record last."""
        os.write(self.journal, json.dumps(record).encode() + b"\n")
        os.fdatasync(self.journal)

    def commit(self, record: Json) -> None:
        """Store a record, and then apply it."""
        self.store(record)
        self.apply(record)

    def send(self, request: Json) -> Json:
        """Take a message, and return its receipt."""
        with self.lock:
            return self.repeat(request) or self.admit(request, busy=self.busy)

    def repeat(self, request: Json) -> Json | None:
        """Return the receipt for a key that is in use."""
        first = self.mail.get(self.keys.get(request.get("idempotency_key", ""), ""))
        if first is None:
            return None
        if content(first["request"]) != content(request):
            return receipt(request, "idempotency_conflict") | {"idempotency_status": "conflict"}
        again = receipt(request, first["reason"], first["id"])
        return again | {"idempotency_status": "skipped_duplicate"}

    def admit(self, request: Json, *, busy: bool) -> Json:
        """Decide on a new message."""
        reason = decide(request, busy=busy)
        if reason == "busy":
            return receipt(request, reason)
        message_id = self.file(request, reason)
        self.wake([message_id] if reason == "delivered" else None)
        return receipt(request, reason, message_id)

    def file(self, request: Json, reason: str) -> str:
        """Put a message at the end of the queue, and return its id."""
        message_id = f"{self.name}/{len(self.mail) + 1}"
        self.commit({"file": {"id": message_id, "request": request, "reason": reason}})
        return message_id

    def cancel(self, message_id: str) -> str:
        """Withdraw a message, and return the outcome."""
        with self.lock:
            if message_id in self.waiting:
                self.commit({"cancel": [message_id]})
            if message_id in self.cancelled:
                return "cancelled"
            return "too_late" if message_id in self.mail else "unknown_message"

    def prompt(self, text: str) -> None:
        """Start a turn with a person's words."""
        with self.lock:
            if self.busy:
                raise RuntimeError(f"{self.name} was prompted in the middle of a turn")
            self.commit({"say": [text]})
            self.start()

    def abort(self) -> None:
        """Interrupt the running turn."""
        with self.lock, suppress(OSError):
            self.aborted = self.busy
            if self.call:
                self.call.shutdown(socket.SHUT_RDWR)

    def at_rest(self) -> bool:
        """Tell whether no turn runs, and none will start by itself."""
        with self.lock:
            return not self.busy

    def resume(self) -> None:
        """Go on after a start."""
        with self.lock:
            self.wake()

    def wake(self, only: list[str] | None = None) -> None:
        """Start a turn if the session is idle and has mail."""
        if not self.busy and self.waiting:
            self.take(only or self.next_mail())
            self.start()

    def next_mail(self) -> list[str]:
        """Choose what the next turn starts with."""
        return list(self.waiting)

    def steer_mail(self) -> list[str]:
        """Choose what the next step brings."""
        return [each for each in self.waiting if self.mail[each]["request"].get("steer")]

    def take(self, ids: list[str]) -> None:
        """Move mail from the queue into the conversation, in one record."""
        if ids:
            self.commit({"take": ids, "say": self.words(ids)})

    def words(self, ids: list[str]) -> list[str]:
        """Return the texts that mail adds to the conversation."""
        return [self.mail[each]["request"]["text"] for each in ids]

    def start(self) -> None:
        """Start a turn with the conversation as it is."""
        self.busy, self.aborted = True, False
        threading.Thread(target=self.turn, daemon=True).start()

    def turn(self) -> None:
        """Call the model until it ends the turn."""
        while (order := self.ask_model()) == "tool":
            self.step()
        self.end_turn(completed=order == "end")

    def step(self) -> None:
        """Let steer mail in, between two calls."""
        with self.lock:
            self.take(self.steer_mail())

    def end_turn(self, *, completed: bool) -> None:
        """Become idle and look for mail, at one moment."""
        with self.lock:
            self.busy = False
            self.wake()

    def ask_model(self) -> str:
        """Return `end`, `tool` or `fail`."""
        url = urlsplit(self.model_url)
        connection = http.client.HTTPConnection(url.netloc)
        try:
            connection.connect()
            with self.lock:
                if self.aborted:
                    return "fail"
                self.call, texts = connection.sock, list(self.texts)
            return self.exchange(connection, url.path, texts)
        except (OSError, ValueError, http.client.HTTPException):
            return "fail"
        finally:
            with self.lock:
                self.call = None
                connection.close()

    def exchange(self, connection: http.client.HTTPConnection, path: str, texts: list[str]) -> str:
        """Make one call."""
        connection.request("POST", f"{path}/turn", json.dumps({"texts": texts}).encode())
        return str(json.load(connection.getresponse())["do"])


def decide(request: Json, *, busy: bool) -> str:
    """Return the reason that a new request's receipt gives."""
    if request["delivery"] == "after_turn":
        return "queued"
    if not busy:
        return "delivered"
    is_strict = request["delivery"] == "immediate" or request.get("strict")
    return "busy" if is_strict else "downgraded_busy"


def content(request: Json) -> list[object]:
    """Return what two requests with one key must agree on."""
    flags = [bool(request.get(flag)) for flag in ("strict", "steer")]
    return [request["text"], request["delivery"], *flags]


def receipt(request: Json, reason: str, message_id: str | None = None) -> Json:
    """Fill in a receipt, which accepts if there is an id."""
    effective = "immediate" if reason == "delivered" else "after_turn" if message_id else "none"
    return {
        "accepted": message_id is not None,
        "message_id": message_id,
        "queued": effective == "after_turn",
        "downgraded": reason == "downgraded_busy",
        "delivery_requested": request["delivery"],
        "delivery_effective": effective,
        "reason": reason,
        "idempotency_status": "new" if request.get("idempotency_key") else "none",
    }
