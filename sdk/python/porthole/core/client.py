"""The client of one gateway, for asyncio."""

from typing import Optional

from .commands import AsyncCommands
from .desktop import Desktop
from .event_loop import LoopRuntime
from .files import AsyncFiles
from .page import AsyncPage
from .recordings import AsyncRecordings
from .sandbox import Sandbox
from .stream import AsyncLinks, AsyncStream
from .transport import Transport
from .turns import Turns


class AsyncPorthole(Desktop):
    """Has the methods of Porthole, as coroutines. It keeps no connection, so it needs no close."""

    def __init__(
        self,
        url: Optional[str] = None,
        token: Optional[str] = None,
        *,
        ca_file: Optional[str] = None,
        human_timeout_s: float = 600,
        retry: bool = False,
    ) -> None:
        """By default from PORTHOLE_URL and PORTHOLE_TOKEN.

        `human_timeout_s` is how long a call waits for a person to hand back.
        """
        transport = Transport(LoopRuntime(), url, token, ca_file)
        turns = Turns(transport, human_timeout_s, retry)
        sandbox = Sandbox(transport, turns)
        super().__init__(transport, turns)
        self.stream = AsyncStream(transport)
        self.links = AsyncLinks(transport)
        self.commands = AsyncCommands(sandbox)
        self.files = AsyncFiles(sandbox)
        self.page = AsyncPage(transport, turns, self)
        self.recordings = AsyncRecordings(transport, turns)
