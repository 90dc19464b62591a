"""A stand-in for an agent's terminal program: a prompt, an input line that takes pastes, and turns.

It appends each text that is submitted to `submitted.jsonl`, and a turn lasts while `hold` exists.
The text `ask` opens a dialog that any key answers. While `deaf` exists it ignores Enter, and
while `slow` does, an Enter that comes together with a paste.
"""

import json
import os
import re
import time
import tty
from pathlib import Path

KEY = re.compile(rb"\x1b\[200~(.*?)\x1b\[201~|(\x1b(?!\[200~)|[^\x1b])", re.DOTALL)


def show(text: bytes) -> None:
    """Write to the terminal."""
    os.write(1, text.replace(b"\n", b"\r\n"))


def take_turn(text: str) -> None:
    """Work on a text, with no prompt on the screen."""
    with Path("submitted.jsonl").open("a") as log:
        print(json.dumps(text), file=log)
    show(b"\nworking\n")
    if text == "ask":
        show(b"Delete everything? [y/n] ")
        Path("answer").write_bytes(os.read(0, 1))
        show(b"\n")
    while Path("hold").exists():
        time.sleep(0.02)


def main() -> None:
    """Serve until the terminal closes."""
    tty.setraw(0)
    hint = b"> \x1b7\x1b[2mAsk anything\x1b[0m\x1b8"
    show(b"\x1b[?2004h" + hint)
    draft = unread = b""
    while more := os.read(0, 1 << 20):
        unread += more
        pasted = False
        while key := KEY.match(unread):
            unread = unread[key.end() :]
            if key[2] == b"\r":
                if Path("deaf").exists() or (pasted and Path("slow").exists()):
                    continue
                take_turn(draft.decode())
                draft = b""
                show(hint)
            elif key[2] == b"\x15":
                draft = b""
                show(b"\r\x1b[K" + hint)
            else:
                pasted = key[1] is not None
                draft += key[1] or key[2]
                show(b"\x1b[K" + (key[1] or key[2]))


main()
