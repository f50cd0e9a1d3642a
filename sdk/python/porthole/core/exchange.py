"""One request and its answer in HTTP/1.1, on a connection of their own."""

import re
import socket
from typing import Dict, Mapping, Optional

from .runtime import Socket

MAX_HEAD_BYTES = 64 * 1024


class Exchange:
    """Each method raises OSError if the connection fails, or the other side is not HTTP."""

    def __init__(self, connection: Socket, timeout_s: Optional[float]) -> None:
        #: The longest silence that is put up with.
        self.timeout_s = timeout_s
        #: 0 until the head of the final answer has been read.
        self.status = 0
        #: By their names in lower case.
        self.headers: Dict[str, str] = {}
        self._connection = connection
        self._buffer = b""
        self._is_chunked = False
        #: The bytes left of the body or of its chunk, or None if it ends with the connection.
        self._left: Optional[int] = None

    async def send_head(self, method: str, target: str, headers: Mapping[str, str]) -> None:
        lines = [f"{method} {target} HTTP/1.1", *(f"{n}: {v}" for n, v in headers.items())]
        if not all(line.isprintable() for line in lines):
            raise ValueError("a request's head cannot hold control characters")
        await self.send("\r\n".join([*lines, "", ""]).encode())

    async def send(self, data: bytes) -> None:
        await self._connection.send(data, self.timeout_s)

    async def has_answered(self, wait_s: float) -> bool:
        """Whether the final answer has come. A "100 Continue" ends the wait, and is not one."""
        if not self._buffer:
            data = await self._connection.receive(wait_s)
            if data is None:
                return False
            self._buffer = data
        await self._read_one_head()
        return self.status != 0

    async def read_head(self) -> None:
        while not self.status:
            await self._read_one_head()

    async def read(self) -> bytes:
        """Returns the next part of the body, or no bytes at its end."""
        if self._is_chunked and not self._left:
            await self._begin_chunk()
        if self._left == 0:
            return b""
        data = self._buffer or await self._receive(may_end=self._left is None)
        if self._left is None:
            self._buffer = b""
            return data
        data, self._buffer = data[:self._left], data[self._left:]
        self._left -= len(data)
        return data

    async def close(self) -> None:
        await self._connection.close()

    async def _receive(self, may_end: bool = False) -> bytes:
        data = await self._connection.receive(self.timeout_s)
        if data is None:
            raise socket.timeout("timed out")
        if not data and not may_end:
            raise ConnectionError("the connection closed early")
        return data

    async def _read_until(self, end: bytes) -> str:
        while end not in self._buffer:
            if len(self._buffer) > MAX_HEAD_BYTES:
                raise ConnectionError("the answer is not HTTP")
            self._buffer += await self._receive()
        text, _, self._buffer = self._buffer.partition(end)
        return text.decode("latin-1")

    async def _read_one_head(self) -> None:
        match = re.match(r"HTTP/1\.\d (\d{3})", await self._read_until(b"\n"))
        if not match:
            raise ConnectionError("the answer is not HTTP")
        headers = {}
        while line := (await self._read_until(b"\n")).strip():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        if int(match[1]) < 200:
            return
        self.status, self.headers = int(match[1]), headers
        if self.status in (204, 304):
            self._left = 0
        elif "chunked" in headers.get("transfer-encoding", "").lower():
            self._is_chunked = True
        elif headers.get("content-length", "").isdecimal():
            self._left = int(headers["content-length"])

    async def _begin_chunk(self) -> None:
        if self._left == 0:
            await self._read_until(b"\n")  # the end of the chunk before
        match = re.match("[0-9a-fA-F]+", await self._read_until(b"\n"))
        if not match:
            raise ConnectionError("the answer is not HTTP")
        self._left = int(match[0], 16)
        self._is_chunked = self._left > 0
