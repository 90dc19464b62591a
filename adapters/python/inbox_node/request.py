"""Reading a request (REQ-1) and wording its receipt (AC-6)."""

from typing import Any, NamedTuple

from .wire import Json

DELIVERIES = ("after_turn", "now", "immediate")
MAX_KEY_BYTES = 255


class MalformedError(Exception):
    """The request breaks the contract's table of fields."""


class Request(NamedTuple):
    """A well-formed request with its defaults filled in, so that equal content compares equal."""

    machine: str
    session_id: str
    text: str
    delivery: str
    strict: bool
    key: str | None
    source: str
    importance: str
    kind: str
    notify_when_idle: bool
    sender: str | None

    @property
    def may_downgrade(self) -> bool:
        """Whether it is queued, not rejected, when it cannot go in at once."""
        return self.delivery == "now" and not self.strict


def parse(raw: object, this_machine: str) -> Request:
    """Read any JSON value as a request, or raise MalformedError."""
    if not isinstance(raw, dict):
        raise MalformedError("a request is an object")
    if raw.get("idempotency_key") is not None and not _has_valid_key(raw):
        raise MalformedError(f"idempotency_key is a string of 1 to {MAX_KEY_BYTES} bytes")
    notify = _flag(raw, "notify_when_idle")
    return Request(
        machine=_string(raw, "machine", this_machine),
        session_id=_string(raw, "session_id"),
        text=_string(raw, "text"),
        delivery=_choice(raw, "delivery", DELIVERIES),
        strict=_flag(raw, "strict"),
        key=raw.get("idempotency_key"),
        source=_string(raw, "source", "external_inbox"),
        importance=_choice(raw, "importance", ("low", "normal", "high"), "normal"),
        kind=_choice(raw, "kind", ("message", "user_turn"), "message"),
        notify_when_idle=notify,
        sender=_string(raw, "from") if notify or raw.get("from") is not None else None,
    )


def receipt(raw: object, reason: str, message_id: str | None = None) -> Json:
    """Word the receipt for `reason`. Even a malformed request has its mode and key reported."""
    fields = raw if isinstance(raw, dict) else {}
    downgraded = reason.startswith("downgraded_")
    queued = downgraded or reason == "queued"
    immediate = reason in ("delivered", "unconfirmed")
    requested = fields.get("delivery")
    key_status = "conflict" if reason == "idempotency_conflict" else "new"
    return {
        "accepted": queued or immediate,
        "queued": queued,
        "downgraded": downgraded,
        "delivery_requested": requested if requested in DELIVERIES else "unknown",
        "delivery_effective": "after_turn" if queued else "immediate" if immediate else "none",
        "reason": reason,
        "idempotency_status": key_status if _has_valid_key(fields) else "none",
        "message_id": message_id,
    }


def _has_valid_key(raw: Json) -> bool:
    key = raw.get("idempotency_key")
    return isinstance(key, str) and 0 < len(key.encode()) <= MAX_KEY_BYTES


def _field(raw: Json, name: str, default: object) -> Any:
    return default if raw.get(name) is None else raw[name]


def _string(raw: Json, name: str, default: str | None = None) -> str:
    value = _field(raw, name, default)
    if not isinstance(value, str) or not value:
        raise MalformedError(f"{name} is a non-empty string")
    return value


def _choice(raw: Json, name: str, choices: tuple[str, ...], default: str | None = None) -> str:
    value = _string(raw, name, default)
    if value not in choices:
        raise MalformedError(f"{name} is one of {', '.join(choices)}")
    return value


def _flag(raw: Json, name: str) -> bool:
    value = _field(raw, name, default=False)
    if not isinstance(value, bool):
        raise MalformedError(f"{name} is true or false")
    return value
