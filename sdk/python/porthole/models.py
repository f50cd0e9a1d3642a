"""The API's answers. Later gateways may add fields."""

from dataclasses import dataclass, field, fields
from typing import Any, Dict, Literal, Mapping, Optional, Type, TypeVar, Union

WindowId = Union[int, str]
Role = Literal["view", "control"]
Button = Literal["left", "middle", "right", "back", "forward"]
Action = Mapping[str, Any]
RecordingFile = Literal["video.mp4", "timeline.jsonl"]
Dialect = Literal["anthropic", "openai", "gemini"]

#: Has `seq`, `time` and `type`, and the fields of that type.
Event = Dict[str, Any]

Self = TypeVar("Self", bound="Model")


@dataclass(frozen=True)
class Model:
    @classmethod
    def read(cls: Type[Self], answer: Mapping[str, Any]) -> Self:
        return cls(**{each.name: answer[each.name] for each in fields(cls) if each.name in answer})


@dataclass(frozen=True)
class Link(Model):
    """A link. Its repr leaves out `key` and `url`, so that printing it puts no key into a log."""

    id: str
    role: Role
    key: str = field(repr=False)
    url: str = field(repr=False)
    expires_at: Optional[str]
    label: Optional[str]
    single_use: bool
    window: Optional[int]
    #: Whether its person may move files while they drive.
    files: bool = False
    #: The id of the recording that it plays, if it is such a link.
    recording: Optional[str] = None


@dataclass(frozen=True)
class Recording(Model):
    id: str
    state: Literal["recording", "stopped", "interrupted", "failed"]
    started_at: str
    label: Optional[str]
    window: Optional[int]
    duration_s: float
    #: In bytes.
    size: int
    #: Why it ended.
    cause: Optional[str]
    #: What went wrong, if it failed.
    error: Optional[str]


@dataclass(frozen=True)
class StreamStatus(Model):
    running: bool
    window: Optional[int]
    width: int
    height: int
    viewers: int
    require_auth: bool
    view_only: bool


@dataclass(frozen=True)
class Window(Model):
    id: int
    title: str
    class_name: str
    pid: Optional[int]
    x: int
    y: int
    width: int
    height: int
    active: bool
    minimised: bool


@dataclass(frozen=True)
class Launched(Model):
    pid: int
    window: Optional[int]


@dataclass(frozen=True)
class Turn(Model):
    """How a request for a person ended."""

    state: Literal["done", "declined", "timed_out", "cancelled"]
    cause: str


@dataclass(frozen=True)
class Screenshot:
    data: bytes
    etag: str
    #: False if it is the picture that was passed as `since`.
    changed: bool
    #: False if the screen was still changing when the time ran out.
    settled: bool
    #: For `act` and `computer`, which do nothing if a person has driven since.
    epoch: int = 0


@dataclass(frozen=True)
class Observation(Model):
    """What a model is to be shown after its action."""

    #: A PNG, in base64.
    image: str = field(repr=False)
    text: str
    epoch: int
    settled: bool
    changed: bool


@dataclass(frozen=True)
class PageText(Model):
    """The browser's page, in which each line such as `[12] button "Sign in"` can be operated."""

    #: None, like `title`, while a JavaScript dialog is open.
    url: Optional[str]
    #: None for a page that has none.
    origin: Optional[str]
    title: Optional[str]
    text: str
    #: For an action, which then does nothing if a person has driven since.
    epoch: int
    #: True if the text was cut at the gateway's limit.
    truncated: bool
    #: False if the page was still changing when the time ran out.
    settled: bool
