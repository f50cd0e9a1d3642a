"""The ways of waiting, which are all that the two clients do differently."""

from typing import Callable, Optional, Protocol, TypeVar

Result = TypeVar("Result")

#: The most that one read takes from a socket or a file.
CHUNK_BYTES = 256 * 1024


class Socket(Protocol):
    """A connection. A `timeout_s` of None is no limit."""

    async def send(self, data: bytes, timeout_s: Optional[float]) -> None:
        """Sends all of the data, or raises OSError."""

    async def receive(self, timeout_s: Optional[float]) -> Optional[bytes]:
        """Returns some bytes, no bytes at the end, or None if nothing came in time."""

    async def close(self) -> None:
        """Closes the connection at once."""


class Runtime(Protocol):
    async def connect(self, host: str, port: int, timeout_s: Optional[float]) -> Socket:
        """Opens a TCP connection, or raises OSError."""

    async def sleep(self, seconds: float) -> None:
        """Returns after that time."""

    async def call(self, function: Callable[[], Result]) -> Result:
        """Calls a function that may block, such as a file's `read`."""
