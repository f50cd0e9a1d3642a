"""Listing a folder, and watching it by comparing one listing with the next."""

import asyncio
import math
import time
from typing import Dict, List, Optional

from ..errors import InvalidArgumentException, PortholeError, TimeoutException
from ..results import EntryInfo, FilesystemEvent, FilesystemEventType, FileType
from .event_loop import Callback, cancel, notify, spawn
from .paths import Path, path_field, read_entry
from .sandbox import Sandbox

#: The deepest listing that the gateway gives.
MAX_DEPTH = 32
#: The pause between two listings of a watched folder.
WATCH_PAUSE_S = 0.25


async def list_folder(
    sandbox: Sandbox, path: Path, depth: int, timeout_s: Optional[float]
) -> Dict[str, EntryInfo]:
    """Every entry by its path below the folder. Raises if the gateway left some out."""
    if depth < 1:
        raise InvalidArgumentException("depth must be 1 or more")
    fields = {**path_field(path), "depth": depth}
    answer = await sandbox.look("/files/list", fields, timeout_s)
    if answer["truncated"]:
        message = "the folder has more entries than the gateway lists at once"
        raise PortholeError(message, "too_many_entries")
    # Counting names works even where the folder's own path is not UTF-8.
    above = answer["path"].rstrip("/").count("/") + 1
    entries = map(read_entry, answer["entries"])
    return {entry.path.split("/", above)[-1]: entry for entry in entries}


def _compare(old: Optional[EntryInfo], new: Optional[EntryInfo]) -> List[FilesystemEventType]:
    if old and new and old.type is new.type:
        is_written = (old.size, old.modified_time) != (new.size, new.modified_time)
        kinds = [FilesystemEventType.WRITE] if is_written and new.type is FileType.FILE else []
        return kinds + ([FilesystemEventType.CHMOD] if old.mode != new.mode else [])
    kinds = [FilesystemEventType.REMOVE] if old else []
    if new:
        kinds.append(FilesystemEventType.CREATE)
    if new and new.type is FileType.FILE and new.size:
        kinds.append(FilesystemEventType.WRITE)
    return kinds


class Watcher:
    def __init__(self, sandbox: Sandbox, path: Path, recursive: bool, include_entry: bool) -> None:
        self._sandbox = sandbox
        self._path = path
        self._depth = MAX_DEPTH if recursive else 1
        self._includes_entry = include_entry
        self._known: Dict[str, EntryInfo] = {}

    async def changes(self, timeout_s: Optional[float]) -> List[FilesystemEvent]:
        """Lists the folder, and returns how it differs from the listing before."""
        new = await list_folder(self._sandbox, self._path, self._depth, timeout_s)
        old, self._known = self._known, new
        events = []
        for name in {**old, **new}:
            for kind in _compare(old.get(name), new.get(name)):
                has_entry = self._includes_entry and kind is not FilesystemEventType.REMOVE
                events.append(FilesystemEvent(name, kind, new[name] if has_entry else None))
        return events


class AsyncWatchHandle:
    """Watches in a task of its own. `on_exit` gets the error that ended the watch, or None."""

    def __init__(
        self,
        watcher: Watcher,
        on_event: Callback[FilesystemEvent],
        on_exit: Optional[Callback[Optional[Exception]]],
        timeout_s: Optional[float],
        request_timeout_s: Optional[float],
    ) -> None:
        self._on_exit = on_exit
        self._has_ended = False
        deadline = time.monotonic() + (timeout_s or math.inf)
        self._task = spawn(self._watch(watcher, on_event, deadline, request_timeout_s))

    async def stop(self) -> None:
        if self._has_ended:
            return
        self._has_ended = True
        if self._task is not asyncio.current_task():
            await cancel(self._task)
        await notify(self._on_exit, None)

    async def _watch(
        self,
        watcher: Watcher,
        on_event: Callback[FilesystemEvent],
        deadline: float,
        request_timeout_s: Optional[float],
    ) -> None:
        try:
            while (left_s := deadline - time.monotonic()) > 0:
                await asyncio.sleep(min(left_s, WATCH_PAUSE_S))
                for event in await watcher.changes(request_timeout_s):
                    await notify(on_event, event)
                    if self._has_ended:
                        return
            message = "the watch reached its `timeout`; pass a longer one, or 0 for none"
            raise TimeoutException(message, "watch_timeout")
        except Exception as error:
            if not self._has_ended:
                self._has_ended = True
                await notify(self._on_exit, error)
