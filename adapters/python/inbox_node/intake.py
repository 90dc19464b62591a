"""From a request to its receipt: the checks, the keys and the first table."""

import json
from functools import partial
from typing import NamedTuple

from .doors import Doors, Offer
from .machine import Machine
from .mailbox import Mail, Mailbox, State
from .notices import Notices
from .request import MalformedError, Request, parse, receipt
from .wire import Address, Message, OfferOutcome


class Ask(NamedTuple):
    """A well-formed `inject` that has no receipt yet."""

    call: int
    caller: str
    raw: object
    request: Request

    @property
    def to(self) -> Address:
        """The session that it names."""
        return Address(self.request.machine, self.request.session_id)

    @property
    def scoped_key(self) -> str | None:
        """Its key within the scope of KEY-3, in a form where no two scopes run together."""
        key = self.request.key
        return None if key is None else json.dumps([self.caller, *self.to, key])


class Intake:
    """Judges requests. It never forgets a key, which AC-5 allows."""

    def __init__(self, machine: Machine, mailbox: Mailbox, notices: Notices, doors: Doors) -> None:
        self._machine = machine
        self._mailbox = mailbox
        self._notices = notices
        self._doors = doors
        self._keys = machine.store.table("keys")
        # For the key of each undecided request, the repeats that wait for its decision (AC-5).
        self._repeats: dict[str, list[Ask]] = {}

    def inject(self, call: int, caller: str, raw: object) -> None:
        """Take an `inject`."""
        try:
            request = parse(raw, self._machine.name)
        except MalformedError as error:
            rejection = receipt(raw, "invalid_request") | {"detail": str(error)}
            self._machine.say("receipt", call=call, receipt=rejection)
        else:
            self._judge(Ask(call, caller, raw, request))

    def _judge(self, ask: Ask) -> None:
        """Go through the checks in the order of REQ-2."""
        request, key = ask.request, ask.scoped_key
        if reason := self._objection(ask):
            self._answer(ask, reason)
        elif key is not None and key in self._repeats:
            self._repeats[key].append(ask)
        elif key is not None and (first := self._keys.get(key)):
            if Request(*first["request"]) == request:
                again = first["receipt"] | {"idempotency_status": "skipped_duplicate"}
                self._machine.say("receipt", call=ask.call, receipt=again)
            else:
                self._answer(ask, "idempotency_conflict")
        elif request.delivery == "after_turn":
            self._queue(ask, "queued")
        elif request.machine != self._machine.name:
            self._downgrade(ask, "remote")
        elif self._doors.is_shut(request.session_id, user_turn=request.kind == "user_turn"):
            self._downgrade(ask, "busy")
        else:
            self._offer_at_once(ask)

    def _objection(self, ask: Ask) -> str | None:
        request, sessions = ask.request, self._machine.sessions
        if self._machine.too_large(request.text):
            return "too_large"
        named = [(request.session_id, request.kind)] if ask.to.machine == self._machine.name else []
        if request.sender is not None:
            named.append((request.sender, "message"))
        if not all(session_id in sessions for session_id, _ in named):
            return "unknown_session"
        if not all(sessions[session_id].admits(ask.caller, kind) for session_id, kind in named):
            return "unauthorized"
        return None

    def _offer_at_once(self, ask: Ask) -> None:
        """Offer it alone (AC-3), even to an ended session, where DOOR-1 would allow a skip."""
        # What is stored now is what a kill must leave behind: an unconfirmed message (DUR-2).
        mail = self._file(self._compose(ask), "undecided")
        self._remember(ask, "unconfirmed", mail.id)
        if ask.scoped_key is not None:
            self._repeats[ask.scoped_key] = []
        self._doors.offer(Offer(ask.request.session_id, [mail], partial(self._decide, ask)))

    def _decide(self, ask: Ask, offered: list[Mail], outcome: OfferOutcome) -> None:
        """Follow the answer to an undecided request's offer (DOOR-1)."""
        (provisional,) = offered
        self._mailbox.forget(provisional)
        self._notices.release(provisional.id)
        if ask.scoped_key is not None:
            self._keys.delete(ask.scoped_key)  # KEY-2, should it be rejected now.
        mail: Mail | None
        if outcome in ("ok", "unknown"):
            reason = "delivered" if outcome == "ok" else "unconfirmed"
            mail = self._accept(ask, reason, provisional.message)
        else:
            obstacle = "unavailable" if outcome == "failed" else "busy"
            mail = self._downgrade(ask, obstacle, provisional.message)
        if mail:
            self._doors.apply([mail], outcome)
        if ask.scoped_key is not None:
            for repeat in self._repeats.pop(ask.scoped_key):
                self._judge(repeat)

    def _downgrade(self, ask: Ask, obstacle: str, message: Message | None = None) -> Mail | None:
        if ask.request.may_downgrade:
            return self._queue(ask, f"downgraded_{obstacle}", message)
        self._answer(ask, obstacle)
        return None

    def _queue(self, ask: Ask, reason: str, message: Message | None = None) -> Mail | None:
        if self._mailbox.is_full(ask.to):
            self._answer(ask, "queue_full")
            return None
        return self._accept(ask, reason, message or self._compose(ask))

    def _accept(self, ask: Ask, reason: str, message: Message) -> Mail:
        self._remember(ask, reason, message["message_id"])
        self._answer(ask, reason, message["message_id"])
        return self._file(message)

    def _file(self, message: Message, state: State = "waiting") -> Mail:
        self._notices.subscribe(message, undecided=state == "undecided")
        return self._mailbox.file(message, state)

    def _remember(self, ask: Ask, reason: str, message_id: str) -> None:
        if ask.scoped_key is not None:
            first = {"request": ask.request, "receipt": receipt(ask.raw, reason, message_id)}
            self._keys.put(ask.scoped_key, first)

    def _answer(self, ask: Ask, reason: str, message_id: str | None = None) -> None:
        self._machine.say("receipt", call=ask.call, receipt=receipt(ask.raw, reason, message_id))

    def _compose(self, ask: Ask) -> Message:
        request = ask.request
        message: Message = {
            "message_id": self._machine.new_message_id(),
            "machine": request.machine,
            "session_id": request.session_id,
            "kind": request.kind,
            "caller": ask.caller,
            "text": request.text,
            "source": request.source,
            "importance": request.importance,
        }
        if request.notify_when_idle and request.sender is not None:
            message["notify"] = {"machine": self._machine.name, "session_id": request.sender}
        return message
