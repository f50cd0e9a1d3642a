"""The client of one gateway."""

import time
from functools import partial
from typing import Iterator, List, Literal, Optional, Tuple

from .errors import PortholeError
from .hands import Hands
from .models import Event, Screenshot, Turn, Window, WindowId
from .stream import Links, Stream
from .transport import POLL_S, Transport
from .turns import Turns

#: The longest that the gateway takes over a screenshot.
SCREENSHOT_S = 120


class Porthole(Hands):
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
        transport = Transport(url, token, ca_file)
        super().__init__(transport, Turns(transport, human_timeout_s), retry)
        self.stream = Stream(transport)
        self.links = Links(transport)

    def ask_human(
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
        return self._turns.ask(reason, timeout_s, private, keep_curtain)

    def wait(self, ms: float) -> None:
        time.sleep(ms / 1000)

    def capture(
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
        status, headers, body = self._turns.look(
            lambda: self._transport.send(
                "GET", "/screenshot", fields, takes_s=SCREENSHOT_S, headers=known
            )
        )
        return Screenshot(
            data=since.data if since and status == 304 else body,
            etag=headers["ETag"],
            changed=status != 304,
            settled=headers["Porthole-Settled"] == "true",
            epoch=int(headers.get("Porthole-Epoch", 0)),
        )

    def screenshot(
        self,
        format: Literal["bytes", "png", "jpeg"] = "bytes",
        *,
        window_id: Optional[WindowId] = None,
        pointer: bool = True,
        settle_ms: Optional[float] = None,
    ) -> bytes:
        """A PNG unless it says "jpeg"."""
        kind: Literal["png", "jpeg"] = "png" if format == "bytes" else format
        return self.capture(kind, window_id=window_id, pointer=pointer, settle_ms=settle_ms).data

    def get_screen_size(self) -> Tuple[int, int]:
        screen = self._transport.call("GET", "/screen")
        return screen["width"], screen["height"]

    def get_cursor_position(self) -> Tuple[int, int]:
        while not (pointer := self._transport.call("GET", "/screen")["pointer"]):
            self.windows()  # a private turn hides both, and this waits it out
        return pointer["x"], pointer["y"]

    def get_clipboard(self) -> str:
        return str(self._turns.look(partial(self._transport.call, "GET", "/clipboard"))["text"])

    def windows(
        self, class_name: Optional[str] = None, title: Optional[str] = None, *, wait_s: float = 0
    ) -> List[Window]:
        """Those whose class and title have these in them, ignoring case."""
        fields = {"class": class_name, "title": title, "wait": wait_s}
        answer = self._turns.look(
            partial(self._transport.call, "GET", "/windows", fields, takes_s=wait_s)
        )
        return [Window.read({**each, "class_name": each["class"]}) for each in answer["windows"]]

    def wait_for_window(
        self,
        class_name: Optional[str] = None,
        title: Optional[str] = None,
        *,
        timeout_s: float = 30,
    ) -> Window:
        deadline = time.monotonic() + timeout_s
        while True:
            left_s = max(deadline - time.monotonic(), 0)
            found = self.windows(class_name, title, wait_s=min(left_s, POLL_S))
            if found:
                return found[-1]
            if left_s <= POLL_S:
                message = f"no such window appeared within {timeout_s} s"
                raise PortholeError(message, "window_not_found")

    def get_current_window_id(self) -> str:
        for window in self.windows():
            if window.active:
                return str(window.id)
        raise PortholeError("no window has the focus", "window_not_found")

    def get_application_windows(self, application: str) -> List[str]:
        return [str(window.id) for window in self.windows(application)]

    def get_window_title(self, window_id: WindowId) -> str:
        for window in self.windows():
            if window.id == int(str(window_id), 0):
                return window.title
        raise PortholeError(f"window {window_id} is not open", "window_not_found")

    def events(self, after: int = 0, *, follow: bool = False) -> Iterator[Event]:
        """Those whose `seq` is above `after`; with `follow`, also the ones to come."""
        while True:
            fields = {"after": after, "wait": POLL_S if follow else 0}
            answer = self._transport.call("GET", "/events", fields)
            if answer["missed"] and after:
                message = f"{answer['missed']} events are no longer kept; read the state again"
                raise PortholeError(message, "events_missed")
            yield from answer["events"]
            if not follow:
                return
            after = answer["last_seq"]
