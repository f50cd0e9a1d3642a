"""The body of a request, which is read and sent a part at a time."""

import inspect
from functools import partial
from typing import IO, Any, AsyncIterable, AsyncIterator, Dict, Iterable, Optional, Union

from ..errors import InvalidArgumentException
from .exchange import Exchange
from .runtime import CHUNK_BYTES, Runtime

Bytes = Union[bytes, bytearray, memoryview]
Data = Union[str, Bytes, IO[Any], Iterable[bytes], AsyncIterable[bytes]]

#: A longer body is sent only once the gateway has agreed to take it.
SMALL_BYTES = 64 * 1024
#: How long that agreement is waited for, since some proxies never pass it on.
CONTINUE_S = 2.0


def as_bytes(data: object) -> memoryview:
    if isinstance(data, str):
        return memoryview(data.encode())
    if isinstance(data, (bytes, bytearray, memoryview)):
        return memoryview(data).cast("B")
    raise InvalidArgumentException(f"data must be text or bytes, not {type(data).__name__}")


class Upload:
    def __init__(self, runtime: Runtime, data: Data) -> None:
        #: False once a file or an iterator has been read from.
        self.can_repeat = True
        self._runtime = runtime
        self._source: Any = data
        self._whole: Optional[memoryview] = None
        is_stream = hasattr(data, "read") or isinstance(data, (Iterable, AsyncIterable))
        if isinstance(data, (str, bytes, bytearray, memoryview)) or not is_stream:
            self._whole = as_bytes(data)

    @property
    def headers(self) -> Dict[str, str]:
        if self._whole is None:
            return {"Transfer-Encoding": "chunked", "Expect": "100-continue"}
        length = {"Content-Length": str(len(self._whole))}
        return length if len(self._whole) <= SMALL_BYTES else {**length, "Expect": "100-continue"}

    async def parts(self) -> AsyncIterator[bytes]:
        """Yields the body as it goes on the wire. An error of the source is passed on as it is."""
        async for data in self._read():
            for start in range(0, len(data), CHUNK_BYTES):
                part = bytes(data[start:start + CHUNK_BYTES])
                yield b"%x\r\n%b\r\n" % (len(part), part) if self._whole is None else part
        if self._whole is None:
            yield b"0\r\n\r\n"

    async def send(self, exchange: Exchange) -> None:
        """Sends the body, and stops at an answer or a failure, which the caller then reads."""
        if "Expect" in self.headers and not await _may_go_on(exchange, b"", CONTINUE_S):
            return
        async for part in self.parts():
            if not await _may_go_on(exchange, part, 0):
                return

    async def _read(self) -> AsyncIterator[memoryview]:
        if self._whole is not None:
            yield self._whole
            return
        self.can_repeat = False
        source = self._source
        if hasattr(source, "read"):
            while True:
                data = await self._runtime.call(partial(source.read, CHUNK_BYTES))
                part = as_bytes(await data if inspect.isawaitable(data) else data)
                if not part:
                    return
                yield part
        elif isinstance(source, AsyncIterable):
            async for data in source:
                yield as_bytes(data)
        else:
            step = partial(next, iter(source), self)
            while (data := await self._runtime.call(step)) is not self:
                yield as_bytes(data)


async def _may_go_on(exchange: Exchange, part: bytes, wait_s: float) -> bool:
    try:
        if part:
            await exchange.send(part)
        return not await exchange.has_answered(wait_s)
    except OSError:
        return False
