"""The blocking forms of `stream` and `links`."""

from .blocking import blocking
from .core.stream import AsyncLinks, AsyncStream
from .core.transport import Transport


class Stream:
    def __init__(self, transport: Transport) -> None:
        self._core = AsyncStream(transport)

    start = blocking(AsyncStream.start)
    switch = blocking(AsyncStream.switch)
    stop = blocking(AsyncStream.stop)
    status = blocking(AsyncStream.status)
    get_auth_key = blocking(AsyncStream.get_auth_key)
    get_url = blocking(AsyncStream.get_url)


class Links:
    def __init__(self, transport: Transport) -> None:
        self._core = AsyncLinks(transport)

    create = blocking(AsyncLinks.create)
    list = blocking(AsyncLinks.list)
    revoke = blocking(AsyncLinks.revoke)
