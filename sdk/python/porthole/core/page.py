"""The page in the sandbox's browser: read as numbered text, and operated by those numbers."""

import os
from functools import partial
from typing import Literal, Optional, Sequence, Union

from ..models import Button, PageText
from .hands import Direction, Hands, scroll_by
from .paths import without_tilde
from .transport import Fields, Transport, given
from .turns import Turns

Scope = Optional[Literal["viewport", "page"]]
TextPath = Union[str, "os.PathLike[str]"]

#: The longest that the gateway takes to start the browser, load a page and read it.
PAGE_S = 90


class AsyncPage:
    """Needs a gateway with --browser. An `element` is the number in brackets on a line of text."""

    def __init__(self, transport: Transport, turns: Turns, hands: Hands) -> None:
        self._transport = transport
        self._turns = turns
        self._hands = hands

    async def read(
        self, *, scope: Scope = None, find: Optional[str] = None, settle_ms: Optional[int] = None
    ) -> PageText:
        """Reads the tab that is in front: its viewport, or all of it. It waits out a private turn.

        `find` searches the whole page for that text.
        """
        fields = given(scope=scope, find=find, settle_ms=settle_ms)
        call = partial(self._transport.call, "GET", "/page", fields, takes_s=PAGE_S)
        return PageText.read(await self._turns.look(call))

    async def goto(
        self,
        url: str,
        *,
        new_tab: bool = False,
        scope: Scope = None,
        find: Optional[str] = None,
        settle_ms: Optional[int] = None,
        retry: Optional[bool] = None,
    ) -> PageText:
        """Opens the URL, and reads the page once it has settled."""
        where = given(url=url, new_tab=new_tab or None)
        return await self._navigate(where, scope, find, settle_ms, self._turns.retries(retry))

    async def back(
        self, *, scope: Scope = None, find: Optional[str] = None, settle_ms: Optional[int] = None
    ) -> PageText:
        """Like `forward`, `reload` and `close`, it is never retried after a person's turn."""
        return await self._navigate({"go": "back"}, scope, find, settle_ms)

    async def forward(
        self, *, scope: Scope = None, find: Optional[str] = None, settle_ms: Optional[int] = None
    ) -> PageText:
        return await self._navigate({"go": "forward"}, scope, find, settle_ms)

    async def reload(
        self, *, scope: Scope = None, find: Optional[str] = None, settle_ms: Optional[int] = None
    ) -> PageText:
        return await self._navigate({"go": "reload"}, scope, find, settle_ms)

    async def close(
        self, *, scope: Scope = None, find: Optional[str] = None, settle_ms: Optional[int] = None
    ) -> PageText:
        """Closes the tab, and reads the one that comes to the front."""
        return await self._navigate({"go": "close"}, scope, find, settle_ms)

    async def click(
        self,
        element: int,
        *,
        button: Optional[Button] = None,
        count: Optional[int] = None,
        epoch: Optional[int] = None,
        retry: Optional[bool] = None,
    ) -> None:
        action = given(type="click", element=element, button=button, count=count)
        await self._hands.act([action], epoch=epoch, retry=retry)

    async def type(
        self,
        element: int,
        text: str,
        *,
        clear: bool = False,
        epoch: Optional[int] = None,
        retry: Optional[bool] = None,
    ) -> None:
        """Types at the end of the field's text, or with `clear` in its place."""
        action = given(type="type", element=element, text=text, clear=clear or None)
        await self._hands.act([action], epoch=epoch, retry=retry)

    async def select(
        self,
        element: int,
        option: str,
        *,
        epoch: Optional[int] = None,
        retry: Optional[bool] = None,
    ) -> None:
        """Chooses the option of a drop-down that has this label or value."""
        action = {"type": "select", "element": element, "option": option}
        await self._hands.act([action], epoch=epoch, retry=retry)

    async def upload(
        self,
        element: int,
        paths: Union[TextPath, Sequence[TextPath]],
        *,
        epoch: Optional[int] = None,
        retry: Optional[bool] = None,
    ) -> None:
        """Gives files below --files-root to a file field, or a button that opens a file chooser."""
        listed = [paths] if isinstance(paths, (str, os.PathLike)) else paths
        names = [without_tilde(os.fspath(path)) for path in listed]
        action = {"type": "upload", "element": element, "paths": names}
        await self._hands.act([action], epoch=epoch, retry=retry)

    async def move(
        self, element: int, *, epoch: Optional[int] = None, retry: Optional[bool] = None
    ) -> None:
        """Moves the pointer onto the element."""
        await self._hands.act([{"type": "move", "element": element}], epoch=epoch, retry=retry)

    async def scroll(
        self,
        element: int,
        direction: Union[Direction, int] = "down",
        amount: int = 1,
        *,
        epoch: Optional[int] = None,
        retry: Optional[bool] = None,
    ) -> None:
        """Turns the wheel over the element, as the client's own `scroll` does at the pointer."""
        action = {**scroll_by(direction, amount), "element": element}
        await self._hands.act([action], epoch=epoch, retry=retry)

    async def _navigate(
        self,
        where: Fields,
        scope: Scope,
        find: Optional[str],
        settle_ms: Optional[int],
        retry: bool = False,
    ) -> PageText:
        fields = {**where, **given(scope=scope, find=find, settle_ms=settle_ms)}
        call = partial(self._transport.call, "POST", "/page", fields, takes_s=PAGE_S)
        return PageText.read(await self._turns.act(call, lambda refusal: retry))
