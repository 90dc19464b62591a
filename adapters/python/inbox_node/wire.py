"""The shapes that cross the pipe, as docs/adapter.md gives them."""

from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

Json = dict[str, Any]
OfferOutcome = Literal["ok", "busy", "draft", "failed", "unknown"]
Notice = Literal["idle", "ended", "expired"]


class Params(TypedDict):
    """The contract's parameters that this node reads. It takes whatever `init` proposes."""

    first_retry_ms: int
    last_retry_ms: int
    wake_attempts: int
    local_wake_lifetime_ms: int
    remote_wake_lifetime_ms: int
    offline_ceiling_ms: int
    idle_subscription_lifetime_ms: int
    queue_capacity: int
    max_text_bytes: int


class Subscriber(TypedDict):
    """The session that a notice goes to."""

    machine: str
    session_id: str


class Message(TypedDict):
    """A message as it is offered, carried and read."""

    message_id: str
    machine: str
    session_id: str
    kind: str
    caller: str
    text: str
    source: str
    importance: str
    notify: NotRequired[Subscriber | None]
    in_reply_to: NotRequired[str]
    notice: NotRequired[Notice]


class Address(NamedTuple):
    """A session, on this machine or another."""

    machine: str
    session_id: str


def destination(message: Message) -> Address:
    """Return the session that a message is for."""
    return Address(message["machine"], message["session_id"])
