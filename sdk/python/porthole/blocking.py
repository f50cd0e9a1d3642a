"""Runs the coroutines of `core` with no event loop and no thread.

BlockingRuntime blocks where asyncio would suspend, so a coroutine that uses it ends in one step.
"""

import functools
import socket
import time
from typing import TYPE_CHECKING, Any, AsyncIterator, Awaitable, Callable, Iterator, Optional

from .core.runtime import CHUNK_BYTES, Result, Socket

if TYPE_CHECKING:
    from typing_extensions import Concatenate, ParamSpec

    Arguments = ParamSpec("Arguments")


class BlockingSocket:
    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected

    async def send(self, data: bytes, timeout_s: Optional[float]) -> None:
        self._socket.settimeout(timeout_s)
        self._socket.sendall(data)

    async def receive(self, timeout_s: Optional[float]) -> Optional[bytes]:
        self._socket.settimeout(timeout_s)
        try:
            return self._socket.recv(CHUNK_BYTES)
        except (socket.timeout, BlockingIOError):
            return None

    async def close(self) -> None:
        self._socket.close()


class BlockingRuntime:
    async def connect(self, host: str, port: int, timeout_s: Optional[float]) -> Socket:
        connected = socket.create_connection((host, port), timeout_s)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return BlockingSocket(connected)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def call(self, function: Callable[[], Result]) -> Result:
        return function()


def finish(work: Awaitable[Result]) -> Result:
    """Runs a coroutine that waits only through BlockingRuntime, and returns its result."""
    steps = work.__await__()
    try:
        next(steps)
        steps.throw(TypeError("Porthole cannot wait for async code; use AsyncPorthole"))
    except StopIteration as end:
        result: Result = end.value
        return result
    raise TypeError("Porthole cannot wait for async code; use AsyncPorthole")


def iterate(items: AsyncIterator[Result]) -> Iterator[Result]:
    while True:
        try:
            yield finish(items.__anext__())
        except StopAsyncIteration:
            return


def blocking(
    method: "Callable[Concatenate[Any, Arguments], Awaitable[Result]]",
) -> "Callable[Concatenate[Any, Arguments], Result]":
    """Makes a plain method, with the same signature, that calls an async one on `self._core`."""

    @functools.wraps(method)
    def call(self: Any, /, *words: "Arguments.args", **keywords: "Arguments.kwargs") -> Result:
        return finish(method(self._core, *words, **keywords))

    return call
