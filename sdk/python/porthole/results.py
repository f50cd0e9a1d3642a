"""What `commands` and `files` return, with the names and the fields of E2B."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Any, Dict, List, Optional, TypedDict


@dataclass
class CommandResult:
    stderr: str
    stdout: str
    #: -1 if a signal ended the command.
    exit_code: int
    #: How the command failed, or None.
    error: Optional[str]
    #: Whether output was dropped before it was read. Only a background command's can be.
    truncated: bool = False


@dataclass
class ProcessInfo:
    pid: int
    #: Always None.
    tag: Optional[str]
    cmd: str
    args: List[str]
    #: Always empty, since the gateway does not give a command's environment away.
    envs: Dict[str, str]
    cwd: Optional[str]


class FileType(Enum):
    FILE = "file"
    DIR = "dir"
    #: A link that leads to neither. Any other link has the type of its target.
    SYMLINK = "symlink"


@dataclass
class WriteInfo:
    name: str
    #: None for a pipe, a socket or a device.
    type: Optional[FileType]
    path: str

    @property
    def metadata(self) -> None:
        """Always None, since the gateway keeps none."""


@dataclass
class EntryInfo(WriteInfo):
    size: int
    mode: int
    #: As in "-rw-r--r--".
    permissions: str
    owner: str
    group: str
    modified_time: datetime
    #: An absolute path.
    symlink_target: Optional[str] = None


class WriteEntry(TypedDict):
    path: str
    #: Anything that `files.write` takes.
    data: Any


class FilesystemEventType(Enum):
    CHMOD = "chmod"
    CREATE = "create"
    REMOVE = "remove"
    #: Never reported: a rename shows as REMOVE and CREATE.
    RENAME = "rename"
    WRITE = "write"


@dataclass
class FilesystemEvent:
    #: The path below the watched folder.
    name: str
    type: FilesystemEventType
    entry: Optional[EntryInfo] = None
