"""The Runtime that waits on asyncio's event loop."""

import asyncio
import inspect
import socket
from typing import Any, Awaitable, Callable, Coroutine, Optional, Set, TypeVar, Union

from .runtime import CHUNK_BYTES, Result, Socket

Value = TypeVar("Value")
Callback = Callable[[Value], Union[Awaitable[object], object]]

#: The event loop holds its tasks only weakly.
_running: Set["asyncio.Task[Any]"] = set()


def _forget(task: "asyncio.Task[Any]") -> None:
    _running.discard(task)
    if not task.cancelled():
        task.exception()  # keeps asyncio from logging a failure that nobody waits for


def spawn(work: Coroutine[Any, Any, Result]) -> "asyncio.Task[Result]":
    """Starts a task that goes on even if the caller drops it."""
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_forget)
    return task


async def cancel(task: "asyncio.Task[Any]") -> None:
    """Cancels a task and waits for its end. A task may pass itself."""
    task.cancel()
    if task is not asyncio.current_task() and not task.done():
        await asyncio.wait([task])


async def notify(callback: Optional[Callback[Value]], value: Value) -> None:
    """Calls a plain or an async callback, if there is one."""
    outcome = callback(value) if callback else None
    if inspect.isawaitable(outcome):
        await outcome


async def _within(work: Coroutine[Any, Any, Result], timeout_s: Optional[float]) -> Result:
    """As asyncio.wait_for, which before Python 3.12 can swallow a cancellation."""
    task = spawn(work)
    try:
        await asyncio.wait([task], timeout=timeout_s)
        if not task.done():
            raise socket.timeout("timed out")
        return task.result()
    finally:
        await cancel(task)


class LoopSocket:
    """Unlike asyncio's streams, it can still read what arrived before a send failed."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._loop = asyncio.get_running_loop()
        # A read outlives its timeout, because cancelling one can lose bytes.
        self._reading: Optional["asyncio.Task[bytes]"] = None

    async def send(self, data: bytes, timeout_s: Optional[float]) -> None:
        await _within(self._loop.sock_sendall(self._socket, data), timeout_s)

    async def receive(self, timeout_s: Optional[float]) -> Optional[bytes]:
        reading = self._reading or spawn(self._loop.sock_recv(self._socket, CHUNK_BYTES))
        self._reading = reading
        await asyncio.wait([reading], timeout=timeout_s)
        if not reading.done():
            return None
        self._reading = None
        return reading.result()

    async def close(self) -> None:
        try:
            if self._reading:
                await cancel(self._reading)
        finally:
            self._socket.close()


class LoopRuntime:
    async def connect(self, host: str, port: int, timeout_s: Optional[float]) -> Socket:
        loop = asyncio.get_running_loop()
        addresses = await _within(loop.getaddrinfo(host, port, type=socket.SOCK_STREAM), timeout_s)
        failure = OSError(f"{host} has no address")
        for family, kind, protocol, _, address in addresses:
            attempt = None
            try:
                attempt = socket.socket(family, kind, protocol)
                attempt.setblocking(False)
                attempt.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                await _within(loop.sock_connect(attempt, address), timeout_s)
                connected, attempt = LoopSocket(attempt), None
                return connected
            except OSError as error:
                failure = error
            finally:
                if attempt:
                    attempt.close()
        raise failure

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def call(self, function: Callable[[], Result]) -> Result:
        return await asyncio.to_thread(function)
