"""The agents that can stand behind the daemon, each speaking the Agent Client Protocol."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass
class Agent:
    """A program that calls the model at $MODEL_URL."""

    command: list[str]
    tool: dict[str, object] | None = None
    envelopes: list[str] = field(default_factory=list)


def pinned(name: str) -> list[str]:
    """Give the command for the project's own copy of a real agent, in its sandbox."""
    return [str(CHECKOUT / "adapters/agents/acp"), ".", name]


AGENTS = {
    "stand-in": Agent(
        [sys.executable, str(CHECKOUT / "reference/daemon/tests/agent.py"), "resume"]
    ),
    "pi": Agent(pinned("pi"), {"name": "bash", "input": {"command": "true"}}),
    "codex": Agent(
        pinned("codex"),
        {"name": "list_agent_models", "input": {}},
        [rf"^<{tag}>\n[\s\S]*</{tag}>$" for tag in ("environment_context", "turn_aborted")],
    ),
    "opencode": Agent(
        pinned("opencode"),
        {"name": "todowrite", "input": {"todos": []}},
        [r"(^|\n)<system-update>\n[\s\S]*</system-update>$"],
    ),
    "claude-code": Agent(
        pinned("claude-code"),
        {"name": "Bash", "input": {"command": "true"}},
        [r"^\[Request interrupted by user[^\]]*\]\n?$"],
    ),
}
