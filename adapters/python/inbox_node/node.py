"""One input in, one reply out."""

from .carrier import Carrier
from .doors import Doors
from .intake import Intake
from .machine import Machine
from .mailbox import Mailbox
from .notices import Notices
from .wire import Address, Json

PROFILES = ("queue", "inbox", "auth", "wake", "durable", "carrier", "idle_notice", "user_turn")


class Node:
    """Hands each input to the part that it concerns, then does whatever is due."""

    def __init__(self, init: Json) -> None:
        self._machine = machine = Machine(init)
        self._mailbox = mailbox = Mailbox(machine)
        self._notices = notices = Notices(machine, mailbox)
        self._doors = Doors(machine, mailbox, notices)
        self._carrier = Carrier(machine, mailbox, notices)
        self._intake = Intake(machine, mailbox, notices, self._doors)

    def handle(self, event: Json) -> Json:
        """Return the reply to an input."""
        if event["type"] == "inspect":
            # It changes nothing, so its reply repeats the timer: leaving that out would cancel it.
            self._machine.say("state", call=event["call"], messages=self._mailbox.states())
        else:
            self._set_clock(event)
            self._take(event)
            self._machine.cancel_timer()
            self._notices.settle()
            self._doors.offer_what_is_due()
            self._carrier.carry_what_is_due()
        return self._machine.reply()

    def _set_clock(self, event: Json) -> None:
        # The clock can also have stepped back while no process ran.
        suspect = event["now_ms"] < self._machine.now or event["type"] == "init"
        self._machine.now = event["now_ms"]
        if suspect:
            self._mailbox.clock_stepped_back()
            self._carrier.clock_stepped_back()

    def _take(self, event: Json) -> None:
        machine = self._machine
        match event["type"]:
            case "init":
                machine.say(
                    "ready",
                    protocol=1,
                    name="python",
                    version="1",
                    profiles=PROFILES,
                    reusable=True,
                )
            case "session":
                at = Address(machine.name, event["session_id"])
                machine.learn(event)
                self._notices.review(at)
                self._doors.retry_early(at)
            case "inject":
                self._intake.inject(event["call"], event["caller"], event.get("request"))
            case "offer_result":
                self._doors.answered(event["call"], event["outcome"])
            case "carry_result":
                self._carrier.answered(event["call"], event["outcome"], event.get("by"))
            case "file":
                refusal = self._carrier.take_in(event["message"])
                outcome = "refused" if refusal else "filed"
                machine.say("file_result", call=event["call"], outcome=outcome, detail=refusal)
            case "read":
                unread = self._mailbox.readable(Address(machine.name, event["session_id"]))
                for mail in unread:
                    self._mailbox.forget(mail)
                    self._notices.reached(mail.id)
                machine.say("mail", call=event["call"], messages=[mail.message for mail in unread])
