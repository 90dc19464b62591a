"""An agent on DBOS: a turn is a workflow, and a session is a partition of one queue."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

from dbos import DBOS


@DBOS.step()
def ask_model(model_url: str, texts: list[str]) -> str:
    """Return `end`, `tool` or `fail`."""
    url = urlsplit(model_url)
    connection = http.client.HTTPConnection(url.netloc)
    connection.request("POST", f"{url.path}/turn", json.dumps({"texts": texts}).encode())
    return str(json.load(connection.getresponse())["do"])


@DBOS.step()
def add_to_conversation(folder: Path, text: str) -> list[str]:
    """Return the conversation with this turn's text, which a step that is run again adds once."""
    path, draft = folder / "conversation.json", folder / "draft.json"
    turns = json.loads(path.read_text()) if path.exists() else {}
    turns[DBOS.workflow_id] = text
    draft.write_text(json.dumps(turns))
    draft.replace(path)
    return list(turns.values())


@DBOS.workflow()
def turn(folder: Path, text: str) -> None:
    """Take steps for as long as the model asks for them."""
    texts, order = add_to_conversation(folder, text), "tool"
    while order == "tool":
        order = ask_model((folder / "model_url").read_text(), texts)
    if order == "fail":
        raise RuntimeError("the model failed the turn")
