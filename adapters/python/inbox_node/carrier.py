"""Mail between machines: carrying it out, pacing an offline machine, and taking it in."""

from dataclasses import dataclass

from .machine import Machine
from .mailbox import Mail, Mailbox, head
from .notices import Notices
from .wire import Message, destination


@dataclass
class Route:
    """What is known of another machine. It is stored, since a restart adds no probe (OFF-2)."""

    last_carry_ms: int
    # The first `offline` since the machine last answered itself. It is paced while this is set.
    offline_since_ms: int | None = None


class Carrier:
    """This machine's end of the hub."""

    def __init__(self, machine: Machine, mailbox: Mailbox, notices: Notices) -> None:
        self._machine = machine
        self._mailbox = mailbox
        self._notices = notices
        self._filed_ids = machine.store.table("filed")
        self._table = machine.store.table("routes")
        self._routes = {name: Route(**fields) for name, fields in self._table.items()}
        # Not stored: a carry that a kill cuts off is simply due again (DUR-1).
        self._open: dict[int, Mail] = {}

    def carry_what_is_due(self) -> None:
        """Carry each lane's head (CARRY-1, OFF-3), or one probe for a paced machine (OFF-2)."""
        held = {mail.id for mail in self._open.values()}
        in_use = {mail.message["machine"] for mail in self._open.values()}
        probes: dict[str, Mail] = {}
        for lane_id, lane in self._mailbox.lanes.items():
            target, mail = lane_id.to.machine, head(lane)
            if target == self._machine.name or mail.id in held:
                continue
            route = self._routes.get(target)
            if route and route.offline_since_ms is not None:
                probes[target] = mail
            elif self._mailbox.is_due(mail):
                self._carry(mail)
        for target, mail in probes.items():
            probe_ms = self._routes[target].last_carry_ms + self._machine.params["last_retry_ms"]
            if target not in in_use and self._machine.is_due(probe_ms):
                self._carry(mail)

    def answered(self, call: int, outcome: str, by: str | None) -> None:
        """Take a `carry_result`."""
        mail = self._open.pop(call)
        target = mail.message["machine"]
        if outcome == "filed" or (outcome == "refused" and by == "machine"):
            self._routes[target].offline_since_ms = None
        if outcome == "filed":
            self._mailbox.forget(mail)
            self._notices.release(mail.id)
        elif outcome == "offline":
            self._found_offline(target)
        else:
            self._mailbox.count_failure(mail, self._machine.params["remote_wake_lifetime_ms"])
        self._save(target)

    def clock_stepped_back(self) -> None:
        """Count each probe's wait from now at the latest (CLOCK-1)."""
        for target, route in self._routes.items():
            if route.last_carry_ms > self._machine.now:
                route.last_carry_ms = self._machine.now
                self._save(target)

    def take_in(self, message: Message) -> str | None:
        """File a message that was carried here, or return why it is refused (CARRY-2)."""
        if self._filed_ids.get(message["message_id"]) is not None:
            return None
        to = destination(message)
        session = self._machine.session_at(to)
        if session is None:
            return "unknown_session"
        if message["kind"] == "notice":
            self._notices.file(message)
        elif not session.admits(message["caller"], message["kind"]):
            return "unauthorized"
        elif self._machine.too_large(message["text"]):
            return "too_large"
        elif self._mailbox.is_full(to):
            return "queue_full"
        else:
            # A sender without the `inbox` profile may leave these two out.
            message["source"] = message.get("source") or "external_inbox"
            message["importance"] = message.get("importance") or "normal"
            self._mailbox.file(message)
            self._notices.subscribe(message)
        self._filed_ids.put(message["message_id"], self._machine.now)
        return None

    def _carry(self, mail: Mail) -> None:
        target, now = mail.message["machine"], self._machine.now
        self._routes.setdefault(target, Route(now)).last_carry_ms = now
        self._save(target)
        self._mailbox.end_wait(mail)
        message = mail.message.copy()
        if not self._notices.holds(mail.id):
            message.pop("notify", None)
        self._open[self._machine.ask("carry", message=message)] = mail

    def _found_offline(self, target: str) -> None:
        route, now = self._routes[target], self._machine.now
        if route.offline_since_ms is None:
            route.offline_since_ms = now
        if now - route.offline_since_ms < self._machine.params["offline_ceiling_ms"]:
            return
        # The earliest that OFF-4 allows: one ceiling for the machine, however new the message.
        held = {mail.id for mail in self._open.values()}
        lanes = self._mailbox.lanes
        waiting = [mail for at in lanes if at.to.machine == target for mail in lanes[at].values()]
        for mail in waiting:
            if mail.id not in held:
                self._mailbox.expire(mail, "offline")

    def _save(self, target: str) -> None:
        self._table.put(target, vars(self._routes[target]))
