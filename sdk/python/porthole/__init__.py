"""Client of Porthole's API, under the names of E2B Desktop."""

from .client import Porthole
from .commands import CommandHandle
from .core.client import AsyncPorthole
from .core.command_handle import AsyncCommandHandle
from .core.download import AsyncFileStreamReader
from .core.watch import AsyncWatchHandle
from .errors import (
    AuthenticationException,
    CommandExitException,
    FileNotFoundException,
    HumanInControl,
    InvalidArgumentException,
    NotEnoughSpaceException,
    NotFoundException,
    PortholeError,
    RateLimitException,
    SandboxException,
    StreamError,
    TimeoutException,
)
from .files import FileStreamReader, WatchHandle
from .models import (
    Event,
    Launched,
    Link,
    Observation,
    PageText,
    Recording,
    Screenshot,
    StreamStatus,
    Turn,
    Window,
)
from .results import (
    CommandResult,
    EntryInfo,
    FilesystemEvent,
    FilesystemEventType,
    FileType,
    ProcessInfo,
    WriteEntry,
    WriteInfo,
)
from .signing import SignedLink, derive_link_secret, sign_link

__all__ = [
    "AsyncCommandHandle",
    "AsyncFileStreamReader",
    "AsyncPorthole",
    "AsyncWatchHandle",
    "AuthenticationException",
    "CommandExitException",
    "CommandHandle",
    "CommandResult",
    "EntryInfo",
    "Event",
    "FileNotFoundException",
    "FileStreamReader",
    "FileType",
    "FilesystemEvent",
    "FilesystemEventType",
    "HumanInControl",
    "InvalidArgumentException",
    "Launched",
    "Link",
    "NotEnoughSpaceException",
    "NotFoundException",
    "Observation",
    "PageText",
    "Porthole",
    "PortholeError",
    "ProcessInfo",
    "RateLimitException",
    "Recording",
    "SandboxException",
    "Screenshot",
    "SignedLink",
    "StreamError",
    "StreamStatus",
    "TimeoutException",
    "Turn",
    "WatchHandle",
    "Window",
    "WriteEntry",
    "WriteInfo",
    "derive_link_secret",
    "sign_link",
]
