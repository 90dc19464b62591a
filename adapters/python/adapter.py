"""The adapter protocol on standard input and output: one line in, one line out."""

import json
import sys

from inbox_node.node import Node


def main() -> None:
    """Serve inputs until the harness closes standard input."""
    node: Node | None = None
    # Bytes, because JSON lines are UTF-8 whatever the locale says.
    for line in sys.stdin.buffer:
        event = json.loads(line)
        if node is None or event["type"] == "init":
            node = Node(event)
        print(json.dumps(node.handle(event)), flush=True)


if __name__ == "__main__":
    main()
