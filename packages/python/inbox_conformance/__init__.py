"""Serves the adapter protocol or the driver protocol on standard input and output.

From then on, whatever else is written to standard output goes to standard error, where it cannot
be taken for an answer.
"""

from __future__ import annotations

import asyncio
import inspect
import json
import os
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from . import wire

__all__ = ["Driver", "UnsupportedError", "serve_adapter", "serve_driver", "wire"]

_OPS = ("start", "open", "prompt", "send", "abort", "cancel", "at_rest")
# Several calls can be open at once, and none may wait for a thread.
_THREADS = 256


class UnsupportedError(Exception):
    """The runtime has no such call."""


class Driver(ABC):
    """Passes each call to a runtime. An exception becomes the answer's `error`.

    A method can be `async`. One that is not runs on a thread of its own.
    """

    @abstractmethod
    def start(self, call: wire.StartCall) -> wire.Started | Awaitable[wire.Started]:
        """Start the runtime, and declare its features."""

    @abstractmethod
    def open(self, call: wire.OpenCall) -> wire.Opened | Awaitable[wire.Opened]:
        """Make a session, or after a restart resume the one of this name."""

    @abstractmethod
    def prompt(self, call: wire.PromptCall) -> Awaitable[None] | None:
        """Start a turn in an idle session, as a person would. Do not wait for its end."""

    @abstractmethod
    def send(self, call: wire.SendCall) -> wire.Receipt | Awaitable[wire.Receipt]:
        """Send a message, and give the runtime's own receipt."""

    def abort(self, call: wire.AbortCall) -> Awaitable[None] | None:
        """Interrupt the running turn."""
        raise UnsupportedError

    def cancel(self, call: wire.CancelCall) -> wire.Cancelled | Awaitable[wire.Cancelled]:
        """Withdraw a message, if the runtime has the feature `cancel`."""
        raise UnsupportedError

    def at_rest(self, call: wire.AtRestCall) -> wire.Rest | Awaitable[wire.Rest]:
        """Give the runtime's own word that no turn runs, and none will start by itself."""
        raise UnsupportedError

    def stop(self) -> Awaitable[None] | None:
        """Stop the runtime, since the input has ended."""
        return None


def serve_adapter(handle: Callable[[wire.Input], wire.Reply]) -> None:
    """Reply to each input with what `handle` returns, until the input ends."""
    write = _take_stdout()
    for line in sys.stdin.buffer:
        write(handle(json.loads(line)))


def serve_driver(driver: Driver) -> None:
    """Answer calls, several at once, until the input ends."""
    asyncio.run(_serve_calls(driver, _take_stdout()))


async def _serve_calls(driver: Driver, write: Callable[[object], None]) -> None:
    async def answer(call: dict[str, Any]) -> None:
        try:
            if call["op"] not in _OPS:
                raise UnsupportedError
            write({**(await _invoke(getattr(driver, call["op"]), call) or {}), "id": call["id"]})
        except UnsupportedError:
            write({"id": call["id"], "error": "unsupported"})
        except Exception as error:
            traceback.print_exc()
            write({"id": call["id"], "error": f"{type(error).__name__}: {error}"})

    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    # The loop holds a task only weakly.
    open_calls: set[asyncio.Task[None]] = set()
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        task = asyncio.create_task(answer(json.loads(line)))
        open_calls.add(task)
        task.add_done_callback(open_calls.discard)
    await _invoke(driver.stop)


async def _invoke(method: Callable[..., Any], *args: object) -> Any:
    if inspect.iscoroutinefunction(method):
        return await method(*args)
    result = await asyncio.to_thread(method, *args)
    return await result if inspect.isawaitable(result) else result


def _take_stdout() -> Callable[[object], None]:
    """Keep standard output from `print` and from child processes, and return its one writer."""
    out = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    return lambda line: print(json.dumps(line), file=out, flush=True)
