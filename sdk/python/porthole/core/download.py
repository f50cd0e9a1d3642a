"""The body of a download."""

import socket
from typing import AsyncIterator, Optional

from ..errors import PortholeError, TimeoutException
from .exchange import Exchange


class AsyncFileStreamReader(AsyncIterator[bytes]):
    """A download's bytes, a part at a time. Read it to its end, or close it."""

    def __init__(self, exchange: Optional[Exchange]) -> None:
        """Without an exchange, the download is empty."""
        self._exchange = exchange
        self._received = 0

    async def __anext__(self) -> bytes:
        part = b""
        try:
            if self._exchange:
                part = await self._exchange.read()
        except socket.timeout as cause:
            message = f"the download stalled after {self._received} bytes"
            raise TimeoutException(message, "request_timeout") from cause
        except OSError as cause:
            message = (
                f"the download was cut short after {self._received} bytes, "
                "as happens when a person begins a private turn"
            )
            raise PortholeError(message, "cut_short") from cause
        finally:
            if not part:
                await self.aclose()
        if not part:
            raise StopAsyncIteration
        self._received += len(part)
        return part

    async def aclose(self) -> None:
        exchange, self._exchange = self._exchange, None
        if exchange:
            await exchange.close()

    async def __aenter__(self) -> "AsyncFileStreamReader":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()
