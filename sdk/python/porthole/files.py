"""The blocking form of `files`."""

from typing import Any, Iterator, List, Literal, Optional, Union, overload

from .blocking import blocking, finish
from .core.download import AsyncFileStreamReader
from .core.files import AsyncFiles
from .core.paths import Path
from .core.sandbox import Sandbox
from .core.watch import Watcher
from .errors import PortholeError
from .results import FilesystemEvent


class FileStreamReader(Iterator[bytes]):
    """A download's bytes, a part at a time. Read it to its end, or close it."""

    def __init__(self, reader: AsyncFileStreamReader) -> None:
        self._reader = reader

    def __next__(self) -> bytes:
        try:
            return finish(self._reader.__anext__())
        except StopAsyncIteration:
            raise StopIteration from None

    def close(self) -> None:
        finish(self._reader.aclose())

    def __enter__(self) -> "FileStreamReader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class WatchHandle:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher: Optional[Watcher] = watcher

    def get_new_events(self, request_timeout: Optional[float] = None) -> List[FilesystemEvent]:
        """How the folder differs from when it was last looked at."""
        if not self._watcher:
            raise PortholeError("the watch has been stopped", "watch_stopped")
        return finish(self._watcher.changes(request_timeout))

    def stop(self, request_timeout: Optional[float] = None) -> None:
        self._watcher = None


class Files:
    """A relative path, or one that starts with `~/`, is below the gateway's --files-root."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._core = AsyncFiles(sandbox)

    write = blocking(AsyncFiles.write)
    write_files = blocking(AsyncFiles.write_files)
    list = blocking(AsyncFiles.list)
    exists = blocking(AsyncFiles.exists)
    get_info = blocking(AsyncFiles.get_info)
    remove = blocking(AsyncFiles.remove)
    rename = blocking(AsyncFiles.rename)
    make_dir = blocking(AsyncFiles.make_dir)

    @overload
    def read(
        self,
        path: Path,
        format: Literal["text"] = "text",
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        stream_idle_timeout: Optional[float] = None,
    ) -> str: ...

    @overload
    def read(
        self,
        path: Path,
        format: Literal["bytes"],
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        stream_idle_timeout: Optional[float] = None,
    ) -> bytearray: ...

    @overload
    def read(
        self,
        path: Path,
        format: Literal["stream"],
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        stream_idle_timeout: Optional[float] = None,
    ) -> FileStreamReader: ...

    def read(
        self,
        path: Path,
        format: Literal["text", "bytes", "stream"] = "text",
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        stream_idle_timeout: Optional[float] = None,
    ) -> Union[str, bytearray, FileStreamReader]:
        """Reads a file, whole or as a stream. A download that is cut short raises.

        `gzip` changes nothing, since it only chooses how E2B sends the bytes.
        """
        content: Any = finish(
            self._core.read(path, format, user, request_timeout, gzip, stream_idle_timeout)
        )
        return FileStreamReader(content) if isinstance(content, AsyncFileStreamReader) else content

    def watch_dir(
        self,
        path: Path,
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        recursive: bool = False,
        include_entry: bool = False,
        allow_network_mounts: bool = False,
    ) -> WatchHandle:
        """Lists a folder, for the handle to compare with later.

        That works on any mount, so `allow_network_mounts` changes nothing.
        """
        finish(self._sandbox.check_user(user))
        watcher = Watcher(self._sandbox, path, recursive, include_entry)
        finish(watcher.changes(request_timeout))
        return WatchHandle(watcher)
