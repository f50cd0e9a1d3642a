"""Recordings of the screen, and of what the agent did."""

from functools import partial
from typing import Any, List, Optional, get_args
from urllib.parse import quote

from ..errors import InvalidArgumentException, PortholeError
from ..models import Recording, RecordingFile, WindowId
from .download import AsyncFileStreamReader
from .transport import Fields, Transport, given
from .turns import Turns


def path_of(recording_id: str) -> str:
    if recording_id in ("", ".", ".."):
        raise InvalidArgumentException(f"{recording_id!r} is not the id of a recording")
    return f"/recordings/{quote(recording_id, safe='')}"


class AsyncRecordings:
    """A call that a private turn holds up goes on after it."""

    def __init__(self, transport: Transport, turns: Turns) -> None:
        self._transport = transport
        self._turns = turns

    async def start(
        self, window_id: Optional[WindowId] = None, *, label: Optional[str] = None
    ) -> Recording:
        """Starts to record the desktop, or that window alone."""
        fields = given(window=window_id, label=label)
        return Recording.read(await self._call("POST", "/recordings", fields))

    async def stop(self, recording_id: str) -> Recording:
        """Ends a recording, and returns once its files are whole."""
        return Recording.read(await self._call("POST", f"{path_of(recording_id)}/stop"))

    async def list(self) -> List[Recording]:
        answer = await self._call("GET", "/recordings")
        return [Recording.read(each) for each in answer["recordings"]]

    async def get(self, recording_id: str) -> Recording:
        return Recording.read(await self._call("GET", path_of(recording_id)))

    async def delete(self, recording_id: str) -> None:
        """Removes a recording that has ended, with its files."""
        await self._call("DELETE", path_of(recording_id))

    async def open(
        self, recording_id: str, name: RecordingFile, *, offset: int = 0
    ) -> AsyncFileStreamReader:
        """One of the two files as a stream, from byte `offset` to where it ends now."""
        if name not in get_args(RecordingFile):
            message = f"name must be video.mp4 or timeline.jsonl, not {name!r}"
            raise InvalidArgumentException(message)
        if not isinstance(offset, int) or offset < 0:
            raise InvalidArgumentException(f"offset must be 0 or more bytes, not {offset!r}")
        path = f"{path_of(recording_id)}/{name}"
        headers = {"Range": f"bytes={offset}-"} if offset else None
        try:
            exchange = await self._turns.look(
                partial(self._transport.open, "GET", path, headers=headers)
            )
        except PortholeError as error:
            if error.status != 416:
                raise
            return AsyncFileStreamReader(None)
        if offset and exchange.status != 206:
            await exchange.close()
            message = "a proxy has dropped the Range header"
            raise PortholeError(message, "bad_answer", exchange.status)
        return AsyncFileStreamReader(exchange)

    async def read(self, recording_id: str, name: RecordingFile, *, offset: int = 0) -> bytes:
        """As `open`, and reads all of it."""
        return b"".join([part async for part in await self.open(recording_id, name, offset=offset)])

    async def _call(self, method: str, path: str, fields: Optional[Fields] = None) -> Any:
        return await self._turns.look(partial(self._transport.call, method, path, fields))
