"""The least driver, around a runtime that is one queue and one thread for each session."""

import json
from queue import Queue
from threading import Thread
from urllib.request import ProxyHandler, build_opener

from inbox_conformance import Driver, serve_driver, wire

http = build_opener(ProxyHandler({}))


def converse(model_url: str, mail: "Queue[str]") -> None:
    """Give each text a turn, which lasts for as long as the model asks for tools."""
    texts = []
    while True:
        texts.append(mail.get())
        body = json.dumps({"texts": texts}).encode()
        while json.load(http.open(f"{model_url}/turn", body))["do"] == "tool":
            print("a tool call")
        mail.task_done()


class Least(Driver):
    """It has no `abort`, so the scenarios that need one are skipped."""

    def start(self, call: wire.StartCall) -> wire.Started:
        """Declare no feature."""
        self.mail: dict[str, Queue[str]] = {}
        return {"name": "least", "version": "1", "features": []}

    def open(self, call: wire.OpenCall) -> wire.Opened:
        """Start the session's thread."""
        mail = self.mail[call["session"]] = Queue()
        Thread(target=converse, args=(call["model_url"], mail), daemon=True).start()
        return {}

    def prompt(self, call: wire.PromptCall) -> None:
        """A person's words join the same queue."""
        self.mail[call["session"]].put(call["text"])

    async def send(self, call: wire.SendCall) -> wire.Receipt:
        """Queue the text."""
        self.mail[call["session"]].put(call["text"])
        return {"accepted": True}

    def at_rest(self, call: wire.AtRestCall) -> wire.Rest:
        """Tell whether every text has had its turn."""
        return {"at_rest": self.mail[call["session"]].unfinished_tasks == 0}


serve_driver(Least())
