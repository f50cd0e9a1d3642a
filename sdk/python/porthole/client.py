"""The client of one gateway, whose calls block."""

from typing import Any, Iterator, List, Literal, Optional, Union, overload

from .blocking import BlockingRuntime, blocking, finish, iterate
from .commands import Commands
from .core.desktop import Desktop
from .core.sandbox import Sandbox
from .core.transport import Transport
from .core.turns import Turns
from .files import Files
from .models import Event, Launched, Screenshot, Window, WindowId
from .page import Page
from .recordings import Recordings
from .stream import Links, Stream


class _DesktopOfClient(Desktop):
    """Makes the calls that others build on through the client, whose subclass may override them."""

    def __init__(self, client: "Porthole", transport: Transport, turns: Turns) -> None:
        super().__init__(transport, turns)
        self._client = client

    async def act(self, *words: Any, **keywords: Any) -> None:
        self._client.act(*words, **keywords)

    async def click(self, *words: Any, **keywords: Any) -> None:
        self._client.click(*words, **keywords)

    async def launch(self, *words: Any, **keywords: Any) -> Launched:
        return self._client.launch(*words, **keywords)

    async def capture(self, *words: Any, **keywords: Any) -> Screenshot:
        return self._client.capture(*words, **keywords)

    async def windows(self, *words: Any, **keywords: Any) -> List[Window]:
        return self._client.windows(*words, **keywords)


class Porthole:
    """After a person's turn, a call that acts raises HumanInControl, or with `retry` goes on."""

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
        transport = Transport(BlockingRuntime(), url, token, ca_file)
        turns = Turns(transport, human_timeout_s, retry)
        sandbox = Sandbox(transport, turns)
        self._core = _DesktopOfClient(self, transport, turns)
        self.stream = Stream(transport)
        self.links = Links(transport)
        self.commands = Commands(sandbox)
        self.files = Files(sandbox)
        self.page = Page(transport, turns, self._core)
        self.recordings = Recordings(transport, turns)

    act = blocking(Desktop.act)
    computer = blocking(Desktop.computer)
    click = blocking(Desktop.click)
    left_click = blocking(Desktop.left_click)
    right_click = blocking(Desktop.right_click)
    middle_click = blocking(Desktop.middle_click)
    double_click = blocking(Desktop.double_click)
    move_mouse = blocking(Desktop.move_mouse)
    mouse_press = blocking(Desktop.mouse_press)
    mouse_release = blocking(Desktop.mouse_release)
    drag = blocking(Desktop.drag)
    scroll = blocking(Desktop.scroll)
    write = blocking(Desktop.write)
    press = blocking(Desktop.press)
    set_clipboard = blocking(Desktop.set_clipboard)
    launch = blocking(Desktop.launch)
    open = blocking(Desktop.open)

    ask_human = blocking(Desktop.ask_human)
    wait = blocking(Desktop.wait)
    capture = blocking(Desktop.capture)
    get_screen_size = blocking(Desktop.get_screen_size)
    get_cursor_position = blocking(Desktop.get_cursor_position)
    get_clipboard = blocking(Desktop.get_clipboard)
    windows = blocking(Desktop.windows)
    wait_for_window = blocking(Desktop.wait_for_window)
    get_current_window_id = blocking(Desktop.get_current_window_id)
    get_application_windows = blocking(Desktop.get_application_windows)
    get_window_title = blocking(Desktop.get_window_title)

    @overload
    def screenshot(
        self,
        format: Literal["bytes", "png", "jpeg"] = "bytes",
        *,
        window_id: Optional[WindowId] = None,
        pointer: bool = True,
        settle_ms: Optional[float] = None,
    ) -> bytes: ...

    @overload
    def screenshot(
        self,
        format: Literal["stream"],
        *,
        window_id: Optional[WindowId] = None,
        pointer: bool = True,
        settle_ms: Optional[float] = None,
    ) -> Iterator[bytes]: ...

    def screenshot(
        self,
        format: Literal["bytes", "stream", "png", "jpeg"] = "bytes",
        *,
        window_id: Optional[WindowId] = None,
        pointer: bool = True,
        settle_ms: Optional[float] = None,
    ) -> Union[bytes, Iterator[bytes]]:
        """A PNG unless it says "jpeg". For "stream", an iterator over the PNG's bytes."""
        kind: Literal["bytes", "png", "jpeg"] = "png" if format == "stream" else format
        data = finish(
            self._core.screenshot(kind, window_id=window_id, pointer=pointer, settle_ms=settle_ms)
        )
        return iter([data]) if format == "stream" else data

    def events(self, after: int = 0, *, follow: bool = False) -> Iterator[Event]:
        """Those whose `seq` is above `after`; with `follow`, also the ones to come."""
        return iterate(self._core.events(after, follow=follow))
