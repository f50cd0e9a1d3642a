"""TLS over the Socket of either Runtime."""

import socket
import ssl
from typing import List, Optional

from .runtime import CHUNK_BYTES, Socket


class TlsSocket:
    def __init__(self, plain: Socket, context: ssl.SSLContext, host: str) -> None:
        self._plain = plain
        self._incoming = ssl.MemoryBIO()
        self._outgoing = ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)

    async def shake_hands(self, timeout_s: Optional[float]) -> None:
        """Checks the server's certificate. What the handshake has left goes with the first send."""
        while True:
            try:
                return self._tls.do_handshake()
            except ssl.SSLWantReadError:
                if not await self._exchange(timeout_s):
                    raise socket.timeout("timed out") from None

    async def send(self, data: bytes, timeout_s: Optional[float]) -> None:
        self._tls.write(data)
        await self._plain.send(self._outgoing.read(), timeout_s)

    async def receive(self, timeout_s: Optional[float]) -> Optional[bytes]:
        records: List[bytes] = []
        while True:
            try:
                while record := self._tls.read(CHUNK_BYTES):
                    records.append(record)
            except ssl.SSLWantReadError:
                if not records:
                    if await self._exchange(timeout_s):
                        continue
                    return None
            except (ssl.SSLEOFError, ssl.SSLZeroReturnError):
                pass  # HTTP's framing tells whether anything is missing
            return b"".join(records)

    async def close(self) -> None:
        await self._plain.close()

    async def _exchange(self, timeout_s: Optional[float]) -> bool:
        """Sends what TLS has to say and feeds it more. Returns False if nothing came in time."""
        if self._outgoing.pending and timeout_s != 0:
            await self._plain.send(self._outgoing.read(), timeout_s)
        data = await self._plain.receive(timeout_s)
        if data:
            self._incoming.write(data)
        elif data is not None:
            self._incoming.write_eof()
        return data is not None
