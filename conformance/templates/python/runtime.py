"""YOUR RUNTIME GOES HERE.

This stand-in keeps the `queue` and `inbox` profiles. Replace the bodies of `Runtime.send` and
`Runtime.set_busy` with calls into your own code, and call `deliver` when text enters a model's
input. `inbox-conformance explain RULE` describes each rule that a comment cites.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

DELIVERIES = ("after_turn", "now", "immediate")
MAX_KEY_BYTES = 255


@dataclass
class Session:
    """An agent session, and the mail that waits for its turn to end."""

    busy: bool = False
    waiting: deque[Json] = field(default_factory=deque)


class Runtime:
    """The sessions of one machine."""

    def __init__(
        self, machine: str, params: dict[str, int], deliver: Callable[[str, list[Json]], None]
    ) -> None:
        self.machine = machine
        self.params = params
        self.deliver = deliver
        self.sessions: dict[str, Session] = {}
        self.keys: dict[tuple[str, str, str], tuple[Json, Json]] = {}
        self.accepted = 0

    def set_busy(self, session_id: str, *, busy: bool) -> None:
        """YOUR RUNTIME: a session appeared, or one of its turns began or ended."""
        self.sessions.setdefault(session_id, Session()).busy = busy
        self._drain(session_id)

    def send(self, caller: str, raw: object) -> Json:
        """YOUR RUNTIME: take a request, which can be any JSON value, and return its receipt."""
        # The checks go in the order of REQ-2.
        request = parse(raw, self.machine)
        if request is None:
            return receipt(raw, "invalid_request")
        if len(request["text"].encode()) > self.params["max_text_bytes"]:
            return receipt(raw, "too_large")
        session_id = request["session_id"]
        if not {session_id, request.get("from", session_id)} <= self.sessions.keys():
            return receipt(raw, "unknown_session")
        if "idempotency_key" not in request:
            return self._admit(caller, request)

        key = (caller, session_id, request["idempotency_key"])  # KEY-3
        if key in self.keys:
            first_request, first_receipt = self.keys[key]
            if request != first_request:
                return receipt(raw, "idempotency_conflict")  # KEY-1
            return first_receipt | {"idempotency_status": "skipped_duplicate"}  # AC-5
        answer = self._admit(caller, request)
        if answer["accepted"]:  # KEY-2
            self.keys[key] = (request, answer)
        return answer

    def _admit(self, caller: str, request: Json) -> Json:
        session_id = request["session_id"]
        session = self.sessions[session_id]
        if request["delivery"] == "after_turn":
            reason = "queued"  # AC-4
        elif not session.busy:
            reason = "delivered"  # AC-3
        elif request["delivery"] == "now" and not request["strict"]:
            reason = "downgraded_busy"  # AC-2
        else:
            return receipt(request, "busy")  # AC-1
        if reason != "delivered" and len(session.waiting) >= self.params["queue_capacity"]:
            return receipt(request, "queue_full")

        self.accepted += 1
        message_id = f"{self.machine}-{self.accepted}"
        passed_on = ("machine", "session_id", "kind", "text", "source", "importance")  # REQ-3
        message = {"message_id": message_id, "caller": caller} | {n: request[n] for n in passed_on}
        if reason == "delivered":
            self._start_turn(session_id, message)
        else:
            session.waiting.append(message)
            self._drain(session_id)
        return receipt(request, reason) | {"message_id": message_id}

    def _drain(self, session_id: str) -> None:
        session = self.sessions[session_id]
        if session.waiting and not session.busy:  # MSG-4, QUEUE-1
            self._start_turn(session_id, session.waiting.popleft())  # QUEUE-2

    def _start_turn(self, session_id: str, message: Json) -> None:
        self.sessions[session_id].busy = True
        self.deliver(session_id, [message])


def is_text(value: object) -> bool:
    """Tell whether a value is a non-empty string."""
    return isinstance(value, str) and value != ""


def is_key(value: object) -> bool:
    """Tell whether a value is a valid idempotency key."""
    return isinstance(value, str) and 0 < len(value.encode()) <= MAX_KEY_BYTES


FIELDS: dict[str, Callable[[object], bool]] = {
    "session_id": is_text,
    "text": is_text,
    "delivery": lambda value: value in DELIVERIES,
    "strict": lambda value: isinstance(value, bool),
    "idempotency_key": is_key,
    "source": is_text,
    "importance": lambda value: value in ("low", "normal", "high"),
    "machine": is_text,
    "kind": lambda value: value in ("message", "user_turn"),
    "notify_when_idle": lambda value: isinstance(value, bool),
    "from": is_text,
}


def parse(raw: object, machine: str) -> Json | None:
    """Return the request with its defaults filled in, or None if it is malformed (REQ-1)."""
    if not isinstance(raw, dict):
        return None
    request: Json = {
        "strict": False,
        "source": "external_inbox",
        "importance": "normal",
        "machine": machine,
        "kind": "message",
        "notify_when_idle": False,
    }
    request |= {name: raw[name] for name in FIELDS if raw.get(name) is not None}
    required = {"session_id", "text", "delivery"}
    if request["notify_when_idle"]:
        required.add("from")
    valid = required <= request.keys() and all(FIELDS[n](value) for n, value in request.items())
    return request if valid else None


def receipt(raw: object, reason: str) -> Json:
    """Return the receipt for `reason` (AC-6). A malformed request has its mode and key read too."""
    request = raw if isinstance(raw, dict) else {}
    delivered = reason == "delivered"
    queued = reason in ("queued", "downgraded_busy")
    requested = request.get("delivery")
    key_status = "conflict" if reason == "idempotency_conflict" else "new"
    return {
        "accepted": delivered or queued,
        "queued": queued,
        "downgraded": reason == "downgraded_busy",
        "delivery_requested": requested if requested in DELIVERIES else "unknown",
        "delivery_effective": "immediate" if delivered else "after_turn" if queued else "none",
        "reason": reason,
        "idempotency_status": key_status if is_key(request.get("idempotency_key")) else "none",
    }
