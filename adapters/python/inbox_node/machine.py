"""What every part of the node shares: its clock, sessions, store and the reply being built."""

from dataclasses import dataclass
from itertools import count
from typing import Literal

from .store import Store
from .wire import Address, Json, Params


@dataclass
class Session:
    """A local session as the node last heard of it. `init` retells it, so it is not stored."""

    state: Literal["idle", "busy", "ended"]
    draft: bool
    owner: str
    allow: list[str]

    def admits(self, caller: str, kind: str = "message") -> bool:
        """Tell whether `caller` may send this kind of mail here (AUTH-1)."""
        return caller == self.owner or (kind != "user_turn" and caller in self.allow)


class Machine:
    """The machine that this process is the node of."""

    def __init__(self, init: Json) -> None:
        self.name: str = init["machine"]
        self.params: Params = init["params"]
        self.now: int = init["now_ms"]
        self.store = Store(init["data_dir"])
        self.sessions: dict[str, Session] = {}
        self._counters = self.store.table("counters")
        self._calls = count()
        self._outputs: list[Json] = []
        self._timer: int | None = None
        for session in init["sessions"]:
            self.learn(session)

    def learn(self, session: Json) -> None:
        """Take in a session's description, from `init` or a `session` input."""
        self.sessions[session["session_id"]] = Session(
            session["state"], session["draft"], session["owner"], session["allow"]
        )

    def session_at(self, address: Address) -> Session | None:
        """Return the session at `address`, if it is one of this machine's."""
        return self.sessions.get(address.session_id) if address.machine == self.name else None

    def too_large(self, text: str) -> bool:
        """Tell whether `text` is past the limit, which is inclusive and in UTF-8 bytes."""
        return len(text.encode()) > self.params["max_text_bytes"]

    def serial(self) -> int:
        """Return a number larger than any before it, across restarts too."""
        serial: int = (self._counters.get("serial") or 0) + 1
        self._counters.put("serial", serial)
        return serial

    def new_message_id(self) -> str:
        """Return an id that is unique across machines and restarts."""
        return f"{self.serial()}@{self.name}"

    def say(self, output: str, **fields: object) -> None:
        """Add an output to the reply."""
        self._outputs.append({"type": output, **fields})

    def ask(self, output: str, **fields: object) -> int:
        """Add an output that the harness will answer, and return its call number."""
        call = next(self._calls)
        self.say(output, call=call, **fields)
        return call

    def cancel_timer(self) -> None:
        """Forget the next tick, before working it out afresh."""
        self._timer = None

    def is_due(self, at_ms: int) -> bool:
        """Tell whether `at_ms` has come. If not, ask for a tick no later than then."""
        if at_ms <= self.now:
            return True
        self._timer = at_ms if self._timer is None else min(self._timer, at_ms)
        return False

    def reply(self) -> Json:
        """Store everything, and only then release the reply that tells of it (DUR-1)."""
        self.store.commit()
        outputs, self._outputs = self._outputs, []
        return {"outputs": outputs, "next_tick_ms": self._timer}
