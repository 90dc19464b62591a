"""Subscriptions, and the notices that settle them (IDLE-1 to IDLE-4)."""

import heapq
from dataclasses import dataclass
from typing import Literal

from .machine import Machine
from .mailbox import Mailbox
from .wire import Address, Message, Notice, Subscriber, destination


@dataclass
class Subscription:
    """A promise to tell `subscriber` what became of the session that a message went to."""

    message_id: str
    caller: str
    machine: str
    session_id: str
    subscriber: Subscriber
    expires_ms: int
    # `working`: the session has been busy since the message reached it.
    progress: Literal["filed", "reached", "working"] = "filed"

    @property
    def receiver(self) -> Address:
        """The session that is watched."""
        return Address(self.machine, self.session_id)


class Notices:
    """The subscriptions that this machine holds."""

    def __init__(self, machine: Machine, mailbox: Mailbox) -> None:
        self._machine = machine
        self._mailbox = mailbox
        self._table = machine.store.table("subscriptions")
        self._answered = machine.store.table("answered")
        self._held: dict[str, Subscription] = {}
        self._by_receiver: dict[Address, dict[str, Subscription]] = {}
        self._deadlines: list[tuple[int, str]] = []
        self._to_review: dict[Address, None] = {}
        for _, fields in self._table.items():
            self._hold(Subscription(**fields))

    def subscribe(self, message: Message, *, undecided: bool = False) -> None:
        """Hold the subscription of a message that is being filed, if it has one.

        That of an undecided request is only stored, so that it is held after a kill.
        """
        subscriber = message.get("notify")
        if subscriber is None or message["kind"] == "notice":
            return
        subscription = Subscription(
            message["message_id"],
            message["caller"],
            *destination(message),
            subscriber,
            self._machine.now + self._machine.params["idle_subscription_lifetime_ms"],
        )
        self._save(subscription)
        if not undecided:
            self._hold(subscription)

    def holds(self, message_id: str) -> bool:
        """Tell whether that message's subscription is still this machine's to settle."""
        return message_id in self._held

    def release(self, message_id: str) -> None:
        """Stop holding that message's subscription, without a notice."""
        if subscription := self._held.pop(message_id, None):
            del self._by_receiver[subscription.receiver][message_id]
        self._table.delete(message_id)

    def reached(self, message_id: str) -> None:
        """Note that a message is in its session. No earlier turn counts (IDLE-3)."""
        if subscription := self._held.get(message_id):
            subscription.progress = "reached"
            self._save(subscription)
            self.review(subscription.receiver)

    def review(self, receiver: Address) -> None:
        """Have `settle` look at the subscriptions to a session that may have changed."""
        self._to_review[receiver] = None

    def file(self, notice: Message) -> None:
        """File a notice, unless one for the same message is already filed here (IDLE-4)."""
        about = notice["in_reply_to"]
        if self._answered.get(about) is None:
            self._answered.put(about, notice["message_id"])
            self._mailbox.file(notice)
            self.release(about)

    def settle(self) -> None:
        """Make every notice that is due (IDLE-2)."""
        for receiver in self._to_review:
            self._settle_by_state(receiver)
        self._to_review.clear()
        expired = []
        while self._deadlines:
            expires_ms, message_id = self._deadlines[0]
            subscription = self._held.get(message_id)
            # A released subscription leaves its deadline behind in the heap.
            if subscription and subscription.expires_ms == expires_ms:
                if not self._machine.is_due(expires_ms):
                    break
                expired.append(subscription)
            heapq.heappop(self._deadlines)
        self._notify(expired, "expired")

    def _settle_by_state(self, receiver: Address) -> None:
        session = self._machine.session_at(receiver)
        if session is None:
            return
        held = list(self._by_receiver.get(receiver, {}).values())
        if session.state == "ended":
            self._notify(held, "ended")
        elif session.state == "idle":
            self._notify([each for each in held if each.progress == "working"], "idle")
        else:
            for subscription in held:
                if subscription.progress == "reached":
                    subscription.progress = "working"
                    self._save(subscription)

    def _notify(self, settled: list[Subscription], notice: Notice) -> None:
        # IDLE-1 lets one notice stand for a subscriber's several. This one names the last.
        shared = {(Address(**each.subscriber), each.receiver): each for each in settled}
        for subscription in settled:
            self.release(subscription.message_id)
        for (subscriber, receiver), named in shared.items():
            message: Message = {
                "message_id": self._machine.new_message_id(),
                "machine": subscriber.machine,
                "session_id": subscriber.session_id,
                "kind": "notice",
                "caller": named.caller,
                "text": f"{receiver.machine}/{receiver.session_id}: {notice}",
                "source": "idle_notice",
                "importance": "low",
                "in_reply_to": named.message_id,
                "notice": notice,
            }
            self.file(message)
            self._machine.say(
                "noticed",
                message_id=message["message_id"],
                in_reply_to=named.message_id,
                notice=notice,
            )

    def _hold(self, subscription: Subscription) -> None:
        message_id = subscription.message_id
        self._held[message_id] = subscription
        self._by_receiver.setdefault(subscription.receiver, {})[message_id] = subscription
        heapq.heappush(self._deadlines, (subscription.expires_ms, message_id))
        self.review(subscription.receiver)

    def _save(self, subscription: Subscription) -> None:
        self._table.put(subscription.message_id, vars(subscription))
