"""The lines of both protocols. Each is a plain `dict`, and `wire.pyi` has their types."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return dict
