"""The runtime with one race planted in it, or with one lawful choice made otherwise."""

import http.client
import json
import os
import threading
import time
from collections.abc import Callable
from typing import ClassVar

from runtime import Json, Session, decide, receipt

# The rule that each planted race breaks, and none for a lawful variant.
VARIANTS: dict[str, tuple[type[Session], str | None]] = {"sound": (Session, None)}
WINDOW_SECONDS = float(os.environ.get("WINDOW_MS", "1")) / 1000


def variant(name: str, breaks: str | None = None) -> Callable[[type[Session]], type[Session]]:
    """Register a class under a name."""

    def register(session: type[Session]) -> type[Session]:
        VARIANTS[name] = (session, breaks)
        return session

    return register


def window() -> None:
    """Leave time for another thread to get in between."""
    time.sleep(WINDOW_SECONDS)


def after_window(action: Callable[[], object]) -> None:
    """Do something a moment later, on another thread."""
    threading.Timer(WINDOW_SECONDS, action).start()


@variant("lost-wake-up", "MSG-4|STEER-2")
class LostWakeUp(Session):
    """Finds its queue empty, and only then stops being busy. That strands mail of either lane."""

    def end_turn(self, *, completed: bool) -> None:
        if self.waiting:
            return super().end_turn(completed=completed)
        window()
        self.busy = False
        return None


@variant("cleared-queue", "MSG-4")
class ClearedQueue(Session):
    """Copies its queue, and then clears it of whatever it holds by then."""

    def end_turn(self, *, completed: bool) -> None:
        if not (copy := self.next_mail()):
            return super().end_turn(completed=completed)
        window()
        with self.lock:
            copy = [each for each in copy if each in self.waiting]
            lost = [each for each in self.waiting if each not in self.steer_mail()]
            self.commit({"take": copy + lost, "say": self.words(copy)})
            self.start()
        return None


@variant("steer-after-last-look", "STEER-2")
class SteerAfterLastLook(Session):
    """Hands steer mail to a turn that has looked for it for the last time."""

    def end_turn(self, *, completed: bool) -> None:
        seen = self.steer_mail()
        window()
        with self.lock:
            self.commit({"take": [each for each in self.steer_mail() if each not in seen]})
            super().end_turn(completed=completed)


@variant("steer-published-late", "STEER-1")
class SteerPublishedLate(Session):
    """Gives the receipt for steer mail before the turn's thread can see it."""

    def file(self, request: Json, reason: str) -> str:
        message_id = super().file(request, reason)
        self.mail[message_id]["visible_at"] = time.monotonic() + 2 * WINDOW_SECONDS
        return message_id

    def steer_mail(self) -> list[str]:
        now = time.monotonic()
        return [it for it in super().steer_mail() if self.mail[it].get("visible_at", 0) <= now]


@variant("key-checked-early", "AC-5")
class KeyCheckedEarly(Session):
    """Looks a key up, and files the message under another hold of the lock."""

    def send(self, request: Json) -> Json:
        with self.lock:
            if again := self.repeat(request):
                return again
        window()
        with self.lock:
            return self.admit(request, busy=self.busy)


@variant("idle-checked-early", "AC-1")
class IdleCheckedEarly(Session):
    """Accepts `immediate` on a look at the session that is no longer true."""

    def send(self, request: Json) -> Json:
        busy = self.busy
        window()
        with self.lock:
            return self.repeat(request) or self.admit(request, busy=busy)


@variant("two-turns", "QUEUE-1")
class TwoTurns(Session):
    """Finds the session idle, and starts a turn under another hold of the lock."""

    def send(self, request: Json) -> Json:
        was_idle = not self.busy
        window()
        with self.lock:
            if was_idle and request["delivery"] == "after_turn" and not self.repeat(request):
                self.busy = False
            return super().send(request)

    def prompt(self, text: str) -> None:
        with self.lock:
            self.busy = False
            super().prompt(text)


@variant("newcomer-first", "QUEUE-2")
class NewcomerFirst(Session):
    """Is idle for a moment between two turns, when a new message starts a turn of its own."""

    def admit(self, request: Json, *, busy: bool) -> Json:
        reason = decide(request, busy=busy)
        if busy:
            return super().admit(request, busy=busy)
        message_id = self.file(request, reason)
        self.wake([message_id])
        return receipt(request, reason, message_id)

    def end_turn(self, *, completed: bool) -> None:
        self.busy = False
        window()
        self.resume()

    def at_rest(self) -> bool:
        with self.lock:
            return not self.busy and not self.waiting


@variant("cancel-misses-batch", "CANCEL-2")
class CancelMissesBatch(Session):
    """Picks the next turn's mail, which stays in the queue where a cancel can find it."""

    def end_turn(self, *, completed: bool) -> None:
        if not (batch := self.next_mail()):
            return super().end_turn(completed=completed)
        window()
        with self.lock:
            self.take(batch)
            self.start()
        return None


@variant("dequeued-late", "MSG-2")
class DequeuedLate(Session):
    """Takes mail out of the queue a moment after it went in, so a quick turn can take it again."""

    def end_turn(self, *, completed: bool) -> None:
        with self.lock:
            batch = self.next_mail()
            self.commit({"say": self.words(batch)})
            self.busy = False
        if batch:
            window()
            with self.lock:
                self.commit({"take": batch})
                if not self.busy:
                    self.start()

    def at_rest(self) -> bool:
        with self.lock:
            return not self.busy and not self.waiting


@variant("refused-but-queued", "MSG-1")
class RefusedButQueued(Session):
    """Files a message first, and takes it back if it has to be refused."""

    def send(self, request: Json) -> Json:
        with self.lock:
            if "idempotency_key" in request or decide(request, busy=self.busy) != "busy":
                return super().send(request)
            message_id = self.file(request, "busy")
        window()
        self.cancel(message_id)
        return receipt(request, "busy")


@variant("shared-buffer", "MSG-3")
class SharedBuffer(Session):
    """Copies the end of every text through one buffer."""

    buffer: ClassVar[list[str]] = [""]

    def send(self, request: Json) -> Json:
        self.buffer[0] = request["text"][-8:]
        window()
        if "idempotency_key" not in request:
            request = request | {"text": request["text"][:-8] + self.buffer[0]}
        return super().send(request)


@variant("stored-after-receipt", "KEEP-1")
class StoredAfterReceipt(Session):
    """Writes queued mail to its journal a moment after the receipt."""

    unstored: tuple[Json, ...] = ()

    def store(self, record: Json) -> None:
        self.unstored += (record,)
        if "file" in record:
            after_window(self.flush)
        else:
            self.flush()

    def flush(self) -> None:
        with self.lock:
            for record in self.unstored:
                super().store(record)
            self.unstored = ()


@variant("taken-in-two-records", "MSG-2")
class TakenInTwoRecords(Session):
    """Stores that mail is in the conversation, and then that it has left the queue."""

    def take(self, ids: list[str]) -> None:
        if ids:
            self.commit({"say": self.words(ids)})
            window()
            self.commit({"take": ids})


@variant("synced-after-receipt", "DISK-1")
class SyncedAfterReceipt(Session):
    """Syncs queued mail a moment after the receipt."""

    def store(self, record: Json) -> None:
        if "file" not in record:
            return super().store(record)
        os.write(self.journal, json.dumps(record).encode() + b"\n")
        return after_window(lambda: os.fdatasync(self.journal))


@variant("one-at-a-time")
class OneAtATime(Session):
    """Gives each message a turn or a step of its own, steer mail first."""

    def next_mail(self) -> list[str]:
        return self.steer_mail() or self.waiting[:1]

    def steer_mail(self) -> list[str]:
        return super().steer_mail()[:1]


@variant("holds-after-failure")
class HoldsAfterFailure(Session):
    """Keeps mail back after a failure, an abort or a kill, until a turn completes: a warning."""

    holds = False

    def resume(self) -> None:
        self.holds = bool(self.waiting)

    def wake(self, only: list[str] | None = None) -> None:
        if only or not self.holds:
            super().wake(only)

    def end_turn(self, *, completed: bool) -> None:
        with self.lock:
            self.holds = not completed and bool(self.waiting)
            super().end_turn(completed=completed)


@variant("replays")
class Replays(Session):
    """Takes its last turn up again after a kill."""

    def resume(self) -> None:
        with self.lock:
            if self.texts:
                self.start()
            self.wake()


@variant("streams")
class Streams(Session):
    """Streams chat completions, joins and wraps mail, and gives a receipt at the first token."""

    has_token: threading.Event

    def words(self, ids: list[str]) -> list[str]:
        return ["<mail>" + "\n\n".join(super().words(ids)) + "</mail>"]

    def start(self) -> None:
        self.has_token = threading.Event()
        super().start()

    def send(self, request: Json) -> Json:
        answer = super().send(request)
        if answer["reason"] == "delivered" and self.busy:
            self.has_token.wait()
        return answer

    def end_turn(self, *, completed: bool) -> None:
        self.has_token.set()
        super().end_turn(completed=completed)

    def exchange(self, connection: http.client.HTTPConnection, path: str, texts: list[str]) -> str:
        messages = [{"role": "user", "content": text} for text in texts]
        body = {"stream": True, "messages": messages, "tools": [{"type": "function"}]}
        headers = {"x-session": f"<{self.name}>"}
        connection.request("POST", "/v1/chat/completions", json.dumps(body).encode(), headers)
        order = "fail"
        for line in connection.getresponse():
            self.has_token.set()
            if b'"finish_reason":"' in line:
                order = "tool" if b"tool_calls" in line else "end"
        return order


@variant("times-out")
class TimesOut(Session):
    """Gives a call up after 3 ms, and then makes it once more with no limit."""

    def exchange(self, connection: http.client.HTTPConnection, path: str, texts: list[str]) -> str:
        connection.sock.settimeout(0.003)
        try:
            return super().exchange(connection, path, texts)
        except TimeoutError:
            connection.close()
        connection.connect()
        with self.lock:
            if self.aborted:
                return "fail"
            self.call = connection.sock
        return super().exchange(connection, path, texts)
