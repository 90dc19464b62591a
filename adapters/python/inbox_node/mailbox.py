"""Filed mail: its lanes, its retry waits and its expiry."""

from collections import Counter, OrderedDict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .machine import Machine
from .wire import Address, Json, Message, destination

State = Literal["waiting", "offered", "undecided", "expired", "unconfirmed"]
# The message of an undecided request is in an offer, but in no lane: it takes no room yet.
IN_AN_OFFER = ("offered", "undecided")


@dataclass
class Mail:
    """An unread message. One that is delivered, read or carried is forgotten."""

    message: Message
    order: int
    state: State
    failures: int = 0
    first_failure_ms: int = 0
    wait_began_ms: int | None = None
    expiry: Json | None = None

    @property
    def id(self) -> str:
        """The message's id."""
        return self.message["message_id"]

    @property
    def has_wake(self) -> bool:
        """Whether the contract calls it waiting, as it does during an offer."""
        return self.state in ("waiting", "offered")


class LaneId(NamedTuple):
    """Names a lane: by kind for a local session, and by caller for one elsewhere."""

    to: Address
    user_turns: bool = False
    caller: str | None = None


Lane = OrderedDict[str, Mail]


def head(lane: Lane) -> Mail:
    """Return the oldest mail in a lane. No lane is empty."""
    return next(iter(lane.values()))


class Mailbox:
    """All the unread mail on one machine, in the order filed."""

    def __init__(self, machine: Machine) -> None:
        self.lanes: dict[LaneId, Lane] = {}
        self._machine = machine
        self._table = machine.store.table("mail")
        self._unread: dict[str, Mail] = {}
        self._waiting: Counter[Address] = Counter()
        stored = [Mail(**fields) for _, fields in self._table.items()]
        for mail in sorted(stored, key=lambda mail: mail.order):
            if mail.state in IN_AN_OFFER:
                mail.state = "unconfirmed"  # DUR-2: a kill cut its offer off.
            self._index(mail)

    def file(self, message: Message, state: State = "waiting") -> Mail:
        """Give a message its place in the order."""
        mail = Mail(message, self._machine.serial(), state)
        self._index(mail)
        self._save(mail)
        return mail

    def is_full(self, to: Address) -> bool:
        """Tell whether `queue_capacity` messages of any kind wait here for that session."""
        return self._waiting[to] >= self._machine.params["queue_capacity"]

    def move(self, mail: Mail, state: State) -> None:
        """Change the state of mail that has a wake."""
        mail.state = state
        if not mail.has_wake:
            self._leave_lane(mail)
        self._save(mail)

    def forget(self, mail: Mail) -> None:
        """Drop mail that has reached its session or its machine."""
        if mail.has_wake:
            self._leave_lane(mail)
        del self._unread[mail.id]
        self._table.delete(mail.id)

    def is_due(self, mail: Mail) -> bool:
        """Tell whether its retry wait is over (WAKE-2). If not, ask for a tick."""
        if mail.wait_began_ms is None:
            return True
        params = self._machine.params
        doublings = min(mail.failures - 1, params["last_retry_ms"].bit_length())
        wait = min(params["first_retry_ms"] << doublings, params["last_retry_ms"])
        return self._machine.is_due(mail.wait_began_ms + wait)

    def end_wait(self, mail: Mail) -> None:
        """Make it due at once."""
        if mail.wait_began_ms is not None:
            mail.wait_began_ms = None
            self._save(mail)

    def clock_stepped_back(self) -> None:
        """End each wait that began in what is now the future (CLOCK-1)."""
        for mail in self._unread.values():
            if mail.wait_began_ms is not None and mail.wait_began_ms > self._machine.now:
                self.end_wait(mail)

    def count_failure(self, mail: Mail, lifetime_ms: int) -> None:
        """Start the next wait (WAKE-2), or expire the wake (WAKE-3)."""
        now = self._machine.now
        if mail.failures == 0:
            mail.first_failure_ms = now
        mail.failures += 1
        mail.wait_began_ms = now
        tried_enough = mail.failures >= self._machine.params["wake_attempts"]
        if tried_enough and now - mail.first_failure_ms >= lifetime_ms:
            self.expire(mail, "failed")
        else:
            self.move(mail, "waiting")

    def expire(self, mail: Mail, reason: Literal["failed", "offline"]) -> None:
        """End its wake with a record. It stays filed and unread (WAKE-4)."""
        mail.expiry = {"at_ms": self._machine.now, "attempts": mail.failures, "reason": reason}
        self.move(mail, "expired")
        self._machine.say("expired", message_id=mail.id, **mail.expiry)

    def readable(self, at: Address) -> list[Mail]:
        """Return what a `read` of that session gets, in the order filed (READ-1, READ-2)."""
        return [
            mail
            for mail in self._unread.values()
            if destination(mail.message) == at
            and mail.state not in IN_AN_OFFER
            and not (mail.has_wake and mail.message["kind"] == "user_turn")
        ]

    def states(self) -> list[Json]:
        """Return the answer to `inspect`."""
        return [
            {
                "message_id": mail.id,
                "state": "waiting" if mail.has_wake else mail.state,
                "expiry": mail.expiry,
            }
            for mail in self._unread.values()
            if mail.state != "undecided"
        ]

    def _lane_id(self, message: Message) -> LaneId:
        to = destination(message)
        if to.machine == self._machine.name:
            return LaneId(to, user_turns=message["kind"] == "user_turn")
        return LaneId(to, caller=message["caller"])

    def _index(self, mail: Mail) -> None:
        self._unread[mail.id] = mail
        if mail.has_wake:
            lane_id = self._lane_id(mail.message)
            self.lanes.setdefault(lane_id, Lane())[mail.id] = mail
            self._waiting[lane_id.to] += 1

    def _leave_lane(self, mail: Mail) -> None:
        lane_id = self._lane_id(mail.message)
        del self.lanes[lane_id][mail.id]
        if not self.lanes[lane_id]:
            del self.lanes[lane_id]
        self._waiting[lane_id.to] -= 1

    def _save(self, mail: Mail) -> None:
        self._table.put(mail.id, vars(mail))
