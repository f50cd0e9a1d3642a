"""The blocking form of `recordings`."""

from .blocking import blocking, finish
from .core.recordings import AsyncRecordings
from .core.transport import Transport
from .core.turns import Turns
from .files import FileStreamReader
from .models import RecordingFile


class Recordings:
    """A call that a private turn holds up goes on after it."""

    def __init__(self, transport: Transport, turns: Turns) -> None:
        self._core = AsyncRecordings(transport, turns)

    start = blocking(AsyncRecordings.start)
    stop = blocking(AsyncRecordings.stop)
    list = blocking(AsyncRecordings.list)
    get = blocking(AsyncRecordings.get)
    delete = blocking(AsyncRecordings.delete)
    read = blocking(AsyncRecordings.read)

    def open(self, recording_id: str, name: RecordingFile, *, offset: int = 0) -> FileStreamReader:
        """One of the two files as a stream, from byte `offset` to where it ends now."""
        return FileStreamReader(finish(self._core.open(recording_id, name, offset=offset)))
