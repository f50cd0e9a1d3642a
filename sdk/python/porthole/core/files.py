"""Files in the sandbox, with the methods of E2B's `files`."""

import contextlib
from functools import partial
from typing import Iterable, List, Literal, Mapping, Optional, Union, overload

from ..errors import FileNotFoundException, InvalidArgumentException, PortholeError
from ..results import EntryInfo, FilesystemEvent, WriteEntry, WriteInfo
from .download import AsyncFileStreamReader
from .event_loop import Callback
from .paths import Path, path_field, read_entry
from .sandbox import Sandbox
from .upload import Data, Upload
from .watch import AsyncWatchHandle, Watcher, list_folder


class AsyncFiles:
    """A relative path, or one that starts with `~/`, is below the gateway's --files-root."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    @overload
    async def read(
        self,
        path: Path,
        format: Literal["text"] = "text",
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        stream_idle_timeout: Optional[float] = None,
    ) -> str: ...

    @overload
    async def read(
        self,
        path: Path,
        format: Literal["bytes"],
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        stream_idle_timeout: Optional[float] = None,
    ) -> bytearray: ...

    @overload
    async def read(
        self,
        path: Path,
        format: Literal["stream"],
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        stream_idle_timeout: Optional[float] = None,
    ) -> AsyncFileStreamReader: ...

    async def read(
        self,
        path: Path,
        format: Literal["text", "bytes", "stream"] = "text",
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        stream_idle_timeout: Optional[float] = None,
    ) -> Union[str, bytearray, AsyncFileStreamReader]:
        """Reads a file, whole or as a stream. A download that is cut short raises.

        `gzip` changes nothing, since it only chooses how E2B sends the bytes.
        """
        if format not in ("text", "bytes", "stream"):
            raise InvalidArgumentException(f"format must be text, bytes or stream, not {format!r}")
        await self._sandbox.check_user(user)
        transport, fields = self._sandbox.transport, path_field(path)
        exchange = await self._sandbox.turns.look(
            partial(transport.open, "GET", "/files", fields, timeout_s=request_timeout)
        )
        if stream_idle_timeout is not None:
            exchange.timeout_s = stream_idle_timeout or None
        reader = AsyncFileStreamReader(exchange)
        if format == "stream":
            return reader
        whole = bytearray()
        async for part in reader:
            whole += part
        return whole if format == "bytes" else whole.decode("utf-8", "replace")

    async def write(
        self,
        path: Path,
        data: Data,
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        use_octet_stream: Optional[bool] = None,
        metadata: Optional[Mapping[str, str]] = None,
        *,
        overwrite: bool = True,
        retry: Optional[bool] = None,
    ) -> WriteInfo:
        """Writes text, bytes, an open file or an iterable of bytes, whole or not at all.

        Missing folders are made. A file or an iterable that a person's turn interrupts is not
        retried. `gzip` and `use_octet_stream` change nothing, since they only choose how E2B sends
        the bytes.
        """
        if metadata:
            raise InvalidArgumentException("the gateway keeps no metadata with a file")
        transport, turns = self._sandbox.transport, self._sandbox.turns
        upload = Upload(transport.runtime, data)
        await self._sandbox.check_user(user, retry)
        send = partial(
            transport.call,
            "PUT",
            "/files",
            {**path_field(path), "overwrite": None if overwrite else False},
            timeout_s=request_timeout,
            headers={"Content-Type": "application/octet-stream"},
            upload=upload,
        )
        made = await turns.act(send, lambda refusal: turns.retries(retry) and upload.can_repeat)
        entry = read_entry(made) if made else await self.get_info(path, None, request_timeout)
        return WriteInfo(entry.name, entry.type, entry.path)

    async def write_files(
        self,
        files: Iterable[WriteEntry],
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        gzip: bool = False,
        use_octet_stream: Optional[bool] = None,
        metadata: Optional[Mapping[str, str]] = None,
        *,
        overwrite: bool = True,
        retry: Optional[bool] = None,
    ) -> List[WriteInfo]:
        """Writes the files in order, and stops at the first that fails."""
        write = partial(self.write, metadata=metadata, overwrite=overwrite, retry=retry)
        return [await write(each["path"], each["data"], user, request_timeout) for each in files]

    async def list(
        self,
        path: Path,
        depth: Optional[int] = 1,
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
    ) -> List[EntryInfo]:
        """The files, folders and links in a folder, down to `depth`."""
        await self._sandbox.check_user(user)
        levels = 1 if depth is None else depth
        entries = await list_folder(self._sandbox, path, levels, request_timeout)
        return [entry for entry in entries.values() if entry.type]

    async def exists(
        self, path: Path, user: Optional[str] = None, request_timeout: Optional[float] = None
    ) -> bool:
        try:
            await self.get_info(path, user, request_timeout)
        except PortholeError as error:
            if error.code in ("file_not_found", "not_a_folder"):
                return False
            raise
        return True

    async def get_info(
        self, path: Path, user: Optional[str] = None, request_timeout: Optional[float] = None
    ) -> EntryInfo:
        await self._sandbox.check_user(user)
        fields = path_field(path)
        return read_entry(await self._sandbox.look("/files/info", fields, request_timeout))

    async def remove(
        self,
        path: Path,
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        *,
        recursive: bool = True,
        retry: Optional[bool] = None,
    ) -> None:
        """Removes a file, or a folder with all that is in it. A missing one is no error."""
        await self._sandbox.check_user(user, retry)
        fields = {**path_field(path), "recursive": recursive}
        with contextlib.suppress(FileNotFoundException):
            await self._sandbox.change("DELETE", "/files", fields, request_timeout, retry)

    async def rename(
        self,
        old_path: Path,
        new_path: Path,
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        *,
        retry: Optional[bool] = None,
    ) -> EntryInfo:
        """Moves a file or a folder. Missing folders are made, and a file is replaced."""
        await self._sandbox.check_user(user, retry)
        fields = {**path_field(old_path), **path_field(new_path, "to")}
        moved = await self._sandbox.change("POST", "/files/move", fields, request_timeout, retry)
        return read_entry(moved)

    async def make_dir(
        self,
        path: Path,
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        *,
        retry: Optional[bool] = None,
    ) -> bool:
        """Makes a folder and those above it. Returns False if it was there."""
        await self._sandbox.check_user(user, retry)
        fields = path_field(path)
        made = await self._sandbox.change("POST", "/files/folder", fields, request_timeout, retry)
        return made is not None

    async def watch_dir(
        self,
        path: Path,
        on_event: Callback[FilesystemEvent],
        on_exit: Optional[Callback[Optional[Exception]]] = None,
        user: Optional[str] = None,
        request_timeout: Optional[float] = None,
        timeout: Optional[float] = 60,
        recursive: bool = False,
        include_entry: bool = False,
        allow_network_mounts: bool = False,
    ) -> AsyncWatchHandle:
        """Reports changes in a folder for `timeout` seconds, by listing it again and again.

        That works on any mount, so `allow_network_mounts` changes nothing.
        """
        await self._sandbox.check_user(user)
        watcher = Watcher(self._sandbox, path, recursive, include_entry)
        await watcher.changes(request_timeout)
        return AsyncWatchHandle(watcher, on_event, on_exit, timeout, request_timeout)
