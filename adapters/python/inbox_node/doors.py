"""Offering mail to local sessions."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from .machine import Machine
from .mailbox import LaneId, Mail, Mailbox, head
from .notices import Notices
from .wire import Address, OfferOutcome

BATCH = 3
"""The most messages in one offer. QUEUE-2 allows any number."""


class Offer(NamedTuple):
    """An open offer, and what to do with its answer."""

    session_id: str
    mail: list[Mail]
    on_answer: Callable[[list[Mail], OfferOutcome], None]


class Doors:
    """The doors of this machine's sessions."""

    def __init__(self, machine: Machine, mailbox: Mailbox, notices: Notices) -> None:
        self._machine = machine
        self._mailbox = mailbox
        self._notices = notices
        self._open: dict[int, Offer] = {}
        self._in_use: set[str] = set()

    def is_shut(self, session_id: str, *, user_turn: bool) -> bool:
        """Tell whether nothing may be offered now (QUEUE-1, TURN-1)."""
        session = self._machine.sessions[session_id]
        in_use = session_id in self._in_use
        return session.state == "busy" or in_use or (user_turn and session.draft)

    def offer(self, offer: Offer) -> None:
        """Open an offer. Its mail is stored as offered first, for the next start to see (DUR-2)."""
        for mail in offer.mail:
            if mail.has_wake:
                self._mailbox.move(mail, "offered")
        messages = [mail.message for mail in offer.mail]
        call = self._machine.ask("offer", session_id=offer.session_id, messages=messages)
        self._open[call] = offer
        self._in_use.add(offer.session_id)

    def offer_what_is_due(self) -> None:
        """Offer each open door its lane's head (MSG-4). An ended session is tried too (WAKE-1)."""
        lanes = self._mailbox.lanes
        local = [lane_id for lane_id in lanes if self._machine.session_at(lane_id.to)]
        # TURN-2 lets either lane go first. Here user turns go last.
        for lane_id in sorted(local, key=lambda lane_id: lane_id.user_turns):
            session_id, lane = lane_id.to.session_id, lanes[lane_id]
            if self.is_shut(session_id, user_turn=lane_id.user_turns):
                continue
            if self._mailbox.is_due(head(lane)):
                self._mailbox.end_wait(head(lane))
                batch = list(islice(lane.values(), 1 if lane_id.user_turns else BATCH))
                self.offer(Offer(session_id, batch, self.apply))

    def retry_early(self, at: Address) -> None:
        """End the waits of a session's heads, as WAKE-2 allows after a `session` input."""
        for user_turns in (False, True):
            if lane := self._mailbox.lanes.get(LaneId(at, user_turns)):
                self._mailbox.end_wait(head(lane))

    def answered(self, call: int, outcome: OfferOutcome) -> None:
        """Take an `offer_result`, which also tells of the session."""
        offer = self._open.pop(call)
        self._in_use.remove(offer.session_id)
        session = self._machine.sessions[offer.session_id]
        if outcome == "draft":
            session.draft = True
        elif outcome != "failed":
            session.state = "busy"
        offer.on_answer(offer.mail, outcome)

    def apply(self, offered: list[Mail], outcome: OfferOutcome) -> None:
        """Do to filed mail what the answer to its offer means."""
        lifetime_ms = self._machine.params["local_wake_lifetime_ms"]
        for mail in offered:
            match outcome:
                case "ok":
                    self._mailbox.forget(mail)
                    self._notices.reached(mail.id)
                case "unknown":
                    self._mailbox.move(mail, "unconfirmed")
                case "failed":
                    self._mailbox.count_failure(mail, lifetime_ms)
                case "busy" | "draft":
                    self._mailbox.move(mail, "waiting")
