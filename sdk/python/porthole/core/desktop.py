"""Screenshots, windows, events and asking for a person."""

import time
from functools import partial
from typing import AsyncIterator, List, Literal, Optional, Tuple, Union, overload

from ..errors import PortholeError
from ..models import Event, Screenshot, Turn, Window, WindowId
from .hands import Hands
from .transport import POLL_S

#: The longest that the gateway takes over a screenshot.
SCREENSHOT_S = 120


async def _in_one_part(data: bytes) -> AsyncIterator[bytes]:
    yield data


class Desktop(Hands):
    """The calls that look at the desktop, beside those of Hands that act on it."""

    async def ask_human(
        self,
        reason: str,
        *,
        timeout_s: Optional[float] = None,
        private: bool = True,
        keep_curtain: bool = False,
    ) -> Turn:
        """Asks a person to take over, and returns how their turn ended.

        With `keep_curtain`, a turn that ends unfinished hides the screen until the app releases it.
        """
        return await self._turns.ask(reason, timeout_s, private, keep_curtain)

    async def wait(self, ms: float) -> None:
        await self._transport.runtime.sleep(ms / 1000)

    async def capture(
        self,
        format: Literal["png", "jpeg"] = "png",
        *,
        window_id: Optional[WindowId] = None,
        pointer: bool = False,
        quality: Optional[int] = None,
        settle_ms: Optional[float] = None,
        timeout_ms: Optional[float] = None,
        since: Optional[Screenshot] = None,
        width: Optional[int] = None,
        height: Optional[int] = None,
        region: Optional[Tuple[int, int, int, int]] = None,
    ) -> Screenshot:
        """A screenshot, and what is known of it. One that equals `since` is not sent again."""
        fields = {
            "format": format,
            "window": window_id,
            "pointer": pointer,
            "quality": quality,
            "settle_ms": settle_ms,
            "timeout_ms": timeout_ms,
            "width": width,
            "height": height,
            "region": region and ",".join(map(str, region)),
        }
        known = {"If-None-Match": since.etag} if since else None
        status, headers, body = await self._turns.look(
            lambda: self._transport.send(
                "GET", "/screenshot", fields, takes_s=SCREENSHOT_S, headers=known
            )
        )
        return Screenshot(
            data=since.data if since and status == 304 else body,
            etag=headers["etag"],
            changed=status != 304,
            settled=headers["porthole-settled"] == "true",
            epoch=int(headers.get("porthole-epoch", 0)),
        )

    @overload
    async def screenshot(
        self,
        format: Literal["bytes", "png", "jpeg"] = "bytes",
        *,
        window_id: Optional[WindowId] = None,
        pointer: bool = True,
        settle_ms: Optional[float] = None,
    ) -> bytes: ...

    @overload
    async def screenshot(
        self,
        format: Literal["stream"],
        *,
        window_id: Optional[WindowId] = None,
        pointer: bool = True,
        settle_ms: Optional[float] = None,
    ) -> AsyncIterator[bytes]: ...

    async def screenshot(
        self,
        format: Literal["bytes", "stream", "png", "jpeg"] = "bytes",
        *,
        window_id: Optional[WindowId] = None,
        pointer: bool = True,
        settle_ms: Optional[float] = None,
    ) -> Union[bytes, AsyncIterator[bytes]]:
        """A PNG unless it says "jpeg". For "stream", an iterator over the PNG's bytes."""
        kind: Literal["png", "jpeg"] = "png" if format == "bytes" or format == "stream" else format
        shot = await self.capture(kind, window_id=window_id, pointer=pointer, settle_ms=settle_ms)
        return _in_one_part(shot.data) if format == "stream" else shot.data

    async def get_screen_size(self) -> Tuple[int, int]:
        screen = await self._transport.call("GET", "/screen")
        return screen["width"], screen["height"]

    async def get_cursor_position(self) -> Tuple[int, int]:
        while not (pointer := (await self._transport.call("GET", "/screen"))["pointer"]):
            await self.windows()  # a private turn hides both, and this waits it out
        return pointer["x"], pointer["y"]

    async def get_clipboard(self) -> str:
        answer = await self._turns.look(partial(self._transport.call, "GET", "/clipboard"))
        return str(answer["text"])

    async def windows(
        self, class_name: Optional[str] = None, title: Optional[str] = None, *, wait_s: float = 0
    ) -> List[Window]:
        """Those whose class and title have these in them, ignoring case."""
        fields = {"class": class_name, "title": title, "wait": wait_s}
        answer = await self._turns.look(
            partial(self._transport.call, "GET", "/windows", fields, takes_s=wait_s)
        )
        return [Window.read({**each, "class_name": each["class"]}) for each in answer["windows"]]

    async def wait_for_window(
        self,
        class_name: Optional[str] = None,
        title: Optional[str] = None,
        *,
        timeout_s: float = 30,
    ) -> Window:
        deadline = time.monotonic() + timeout_s
        while True:
            left_s = max(deadline - time.monotonic(), 0)
            found = await self.windows(class_name, title, wait_s=min(left_s, POLL_S))
            if found:
                return found[-1]
            if left_s <= POLL_S:
                message = f"no such window appeared within {timeout_s} s"
                raise PortholeError(message, "window_not_found")

    async def get_current_window_id(self) -> str:
        for window in await self.windows():
            if window.active:
                return str(window.id)
        raise PortholeError("no window has the focus", "window_not_found")

    async def get_application_windows(self, application: str) -> List[str]:
        return [str(window.id) for window in await self.windows(application)]

    async def get_window_title(self, window_id: WindowId) -> str:
        for window in await self.windows():
            if window.id == int(str(window_id), 0):
                return window.title
        raise PortholeError(f"window {window_id} is not open", "window_not_found")

    async def events(self, after: int = 0, *, follow: bool = False) -> AsyncIterator[Event]:
        """Those whose `seq` is above `after`; with `follow`, also the ones to come."""
        while True:
            fields = {"after": after, "wait": POLL_S if follow else 0}
            answer = await self._transport.call("GET", "/events", fields)
            if answer["missed"] and after:
                message = f"{answer['missed']} events are no longer kept; read the state again"
                raise PortholeError(message, "events_missed")
            for event in answer["events"]:
                yield event
            if not follow:
                return
            after = answer["last_seq"]
